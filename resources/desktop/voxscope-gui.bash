_voxscope_gui() {
  COMPREPLY=()
  [[ $2 != -* ]] || mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | grep -oE -- '--[a-z-]+')" -- "$2")
}
complete -o default -F _voxscope_gui voxscope-gui
