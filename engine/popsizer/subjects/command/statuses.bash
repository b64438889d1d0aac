# Bash reads this file before a user's script, as BASH_ENV names it. It records each exit status
# other than 0 for shell.py, and changes nothing about how the script behaves. A record holds the
# subshell's depth, a pipeline's statuses and the latest commands.

# Scripts that belong to an installed tool, such as a launcher or `module`, are not watched.
__popsizer_is_users() {
    [[ $1 != /* || $POPSIZER_COMMAND == *"$1"* || ($1 == "$POPSIZER_FOLDER"/* && $1 != */.[!.]*/*) ]]
}

# This runs before each command, with the statuses of the pipeline that ended last.
__popsizer_record() {
    if [[ $1 != "$__popsizer_statuses" && $1 == *[1-9]* ]]; then
        __popsizer_is_users "$__popsizer_source" &&
            printf '%s\0' "$BASH_SUBSHELL:$1$__popsizer_commands" >>"$POPSIZER_STATUSES"
    fi
    if [[ $__popsizer_failed && $BASH_COMMAND != "${__popsizer_failed#*$'\037'}" ]]; then
        case $BASH_COMMAND in
        *'$?'* | *PIPESTATUS* | true | : | 'exit 0') ;; # The script reads that status, or drops it.
        *) __popsizer_is_users "$__popsizer_source" && printf 'ignored%s\0' "$__popsizer_failed" >>"$POPSIZER_STATUSES" ;;
        esac
        __popsizer_failed=''
    fi
    if [[ $BASH_COMMAND == trap*TERM* || $BASH_COMMAND == trap*' 15'* ]]; then printf 'trap\0' >>"$POPSIZER_STATUSES"; fi
    if [[ $BASH_SUBSHELL != "$__popsizer_depth" ]]; then trap : EXIT; fi
    if ((${#__popsizer_commands} > 4000)); then __popsizer_commands=${__popsizer_commands:2000}; fi
    __popsizer_commands+=$'\037'${BASH_COMMAND:0:200}
    __popsizer_statuses=$1 __popsizer_depth=$BASH_SUBSHELL __popsizer_source=${BASH_SOURCE[1]-}
}

case ${POPSIZER_SH-} in # the shell that this bash stands in for
bash) set -o posix ;;
?*) set +B && shopt -s xpg_echo expand_aliases inherit_errexit 2>/dev/null || : ;;
esac
if [[ -z ${POPSIZER_SH-} && -r ${POPSIZER_BASH_ENV-} ]]; then . "$POPSIZER_BASH_ENV"; fi
unset POPSIZER_SH

if [[ ${POPSIZER_STATUSES-} ]] && __popsizer_is_users "$0"; then
    __popsizer_statuses=0 __popsizer_commands='' __popsizer_depth=$BASH_SUBSHELL __popsizer_source=''
    __popsizer_failed=''
    set -TE
    # ERR leaves out a command whose status is tested, as by `if` or `||`.
    trap 'printf -v __popsizer_failed "%s\037%s%.0s" "$?" "$BASH_COMMAND" "$_"' ERR
    trap : EXIT RETURN # so that one more command follows the last pipeline of a script or function
    trap '{ __popsizer_record "${PIPESTATUS[*]}" "$_" || : "$_"; } 2>/dev/null' DEBUG
fi
