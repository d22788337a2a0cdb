#pragma once

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QToolButton>
#include <functional>
#include <string>

#include "widgets/words.h"

// Small controls that look and behave the same in every panel. Their callbacks fire for the user's changes
// alone.
namespace voxscope {

/// Wraps, and never reads its text as markup. `role` is one of the style sheet's.
QLabel* make_label(const QString& name, const char* role = nullptr);
/// Hides the label while it has nothing to say.
void say(QLabel* label, const QString& words);
void set_plain_tooltip(QWidget* widget, const QString& words);

QToolButton* make_button(const QString& icon_name, const QString& name,
                         const std::function<void()>& on_click);
/// Triggers an action, and is enabled when that is.
QPushButton* make_push_button(QAction* action, const QString& words);
QComboBox* make_choice(const QString& name, const QStringList& choices,
                       const std::function<void(int)>& on_choice);

/// Calls `on_entry` on Enter or on leaving the field, if the text was changed.
QLineEdit* make_field(const QString& name, const std::function<void(const QString&)>& on_entry);
/// Leaves the field alone while the user is typing in it.
void show_in(QLineEdit* field, const QString& words);

/// `on_release` ends a drag, and follows each change by key.
QSlider* make_slider(const QString& name, const std::function<void(int)>& on_move,
                     const std::function<void()>& on_release);
void show_in(QSlider* slider, int position, int maximum);

QFormLayout* make_form(QWidget* owner);
/// Side by side, with the first taking the spare room.
QWidget* make_row(std::initializer_list<QWidget*> parts);
/// One above another, with the last taking the spare room.
QWidget* page_of(std::initializer_list<QWidget*> parts);
/// One above another, scrolling if they do not fit.
QWidget* scrolling_column(std::initializer_list<QWidget*> parts);

}  // namespace voxscope
