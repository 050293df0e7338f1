#!/usr/bin/env bash
# Parses a script's command line, leaving the arguments that are not options in "$@".
#
# usage: . utils/parse_options.sh
#
# The comment at the top of the script is its --help and also its grammar. An option must be named
# there, and the line `usage: NAME [options] A B...` says how many arguments there are.
# `--some-name VALUE` sets the variable some_name, whose default the script has set beforehand:
#   some_name=4       takes a value, also as --some-name=VALUE
#   some_name=false   a switch, which takes none
#   some_name=()      may be repeated
# Values are never evaluated. After `--`, everything is an argument.

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

usage_error() {
  printf '%s: %s\n%s\n' "${0##*/}" "$*" "$_usage (see --help)" >&2
  exit 2
}

_read_help() {
  local line
  _help='' _usage=''
  while IFS= read -r line && [[ $line == '#'* ]]; do
    if [[ $line == '# usage: '* && -z $_usage ]]; then _usage=${line:2}; fi
    if [[ $line != '#!'* ]]; then _help+=${line:2}$'\n'; fi
  done <"$0"
  _help+=${more_help:-}
}

# Locals start with _ so that none hides the variable of an option.
_parse_options() {
  local _flag _name _value
  _arguments=()
  while (($#)); do
    case $1 in
      -h | --help) printf '%s' "$_help" && exit ;;
      --) _arguments+=("${@:2}") && return ;;
      -?*) _flag=${1%%=*} ;;
      *) _arguments+=("$1") && shift && continue ;;
    esac
    _name=${_flag#--} && _name=${_name//-/_}
    if [[ ! $_flag =~ ^--[a-z][a-z0-9-]*$ || $_help != *"$_flag"[!a-z0-9-]* ]] ||
      ! declare -p "$_name" &>/dev/null; then
      usage_error "there is no option $_flag"
    fi
    local -n _variable=$_name
    if [[ $(declare -p "$_name") != 'declare -a'* && $_variable =~ ^(true|false)$ ]] &&
      [[ $_help != *"$_flag "[A-Z]* ]]; then
      [[ $1 == "$_flag" ]] || usage_error "$_flag takes no value"
      _variable=true && shift && continue
    fi
    if [[ $1 == *=* ]]; then
      _value=${1#*=} && shift
    else
      [[ $# -gt 1 && $2 != --* ]] || usage_error "$_flag needs a value"
      _value=$2 && shift 2
    fi
    [[ -n $_value ]] || usage_error "$_flag needs a value"
    if [[ $(declare -p "$_name") == 'declare -a'* ]]; then
      local -n _list=$_name && _list+=("$_value")
    else
      _variable=$_value
    fi
  done
}

_count_arguments() {
  local word words least=0 most=0 previous=''
  read -ra words <<<"$_usage"
  for word in "${words[@]:2}"; do
    if [[ $word != '[options]' && $word != --* && $word != '[--'* ]] &&
      [[ $previous != --* && $previous != '[--'*[!].] ]]; then
      if [[ $word == *...* ]]; then most=$((most + $#)); fi
      if [[ $word != '['* ]]; then least=$((least + 1)); fi
      most=$((most + 1))
    fi
    previous=$word
  done
  (($# >= least)) || usage_error "too few arguments"
  (($# <= most)) || usage_error "one argument too many: ${*:most+1:1}"
}

_read_help
_parse_options "$@"
set -- "${_arguments[@]}"
_count_arguments "$@"
