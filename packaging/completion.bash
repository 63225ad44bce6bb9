# Bash completion for lanfold. Commands, options and their values are read from the command's own help.

_lanfold_commands() {
  "$1" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p'
}

_lanfold_options() {
  "$1" "$2" --help 2>/dev/null | sed -nE 's/^ +(-., )?(--[^ ]+).*/\2/p'
}

# Prints the placeholder and the help of option $3, or nothing if it takes no value.
_lanfold_value() {
  local line pattern='^ +((-.), )?(--[^ ]+) ([^ ]+)  +(.*)'
  while IFS= read -r line; do
    if [[ $line =~ $pattern && $3 && ($3 == "${BASH_REMATCH[2]}" || $3 == "${BASH_REMATCH[3]}") ]]; then
      echo "${BASH_REMATCH[4]} ${BASH_REMATCH[5]}"
    fi
  done < <("$1" "$2" --help 2>/dev/null)
}

_lanfold_offer() {
  mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_lanfold_offer_value() {
  local choices='^[^ ]+ (([a-z]+, )*[a-z]+) or ([a-z]+)'
  if [[ $1 =~ $choices ]]; then
    _lanfold_offer "${BASH_REMATCH[1]//,/} ${BASH_REMATCH[3]}" "$2"
  elif [[ $1 == FOLDER* ]]; then
    compopt -o dirnames
  elif [[ $1 == FILE* || $1 == LIB* ]]; then
    compopt -o default
  fi
}

_lanfold() {
  local program=${1/#\~\//$HOME/} current=$2 previous=$3 command=${COMP_WORDS[1]} value
  COMPREPLY=()
  if ((COMP_CWORD == 1)) && [[ $current == -* ]]; then
    _lanfold_offer '--help --version' "$current"
    return
  elif ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $command == help ]]; then
    _lanfold_offer "$(_lanfold_commands "$program")" "$current"
    return
  fi
  # Bash splits --option=value into three words.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  value=$(_lanfold_value "$program" "$command" "$previous")
  if [[ $value ]]; then
    _lanfold_offer_value "$value" "$current"
  elif [[ $current == -* ]]; then
    _lanfold_offer "$(_lanfold_options "$program" "$command")" "$current"
  elif [[ $3 != = && ${COMP_WORDS[COMP_CWORD]} != = ]]; then # the VALUE of NAME=VALUE is no file
    compopt -o default
  fi
}

complete -F _lanfold lanfold
