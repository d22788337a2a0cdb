#pragma once

#include <string>

// A module is a shared library that is loaded on first use, so that no command waits for libraries that it
// does not need. It exports one table: a struct of function pointers that has the module's name in
// `static constexpr auto module`. CMake's voxscope_module builds it.
//
// A module has its own copy of core/data. Tensors, Contexts and Errors cross freely, but a module must not
// make a Source, whose id would repeat one of the program's.
namespace voxscope {

/// What the module's `voxscope_module` returns.
const void* load_module(const std::string& name);

template <class Table>
const Table& module_table() {
  static const auto* const table = static_cast<const Table*>(load_module(Table::module));
  return *table;
}

}  // namespace voxscope

/// Each module defines this, to return the address of its table.
extern "C" [[gnu::visibility("default")]] const void* voxscope_module();
