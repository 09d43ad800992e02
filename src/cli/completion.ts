import type { Command } from 'commander';
import { oneLine, shorten } from '../model/text.ts';
import { complete } from './complete.ts';
import { printJson } from './print.ts';

/** Each script calls `swarmtop complete`. That prints a word and its note on each line, or `/` to ask for folders. */
const SCRIPTS = {
  bash: `_swarmtop() {
  local word note current=\${COMP_WORDS[COMP_CWORD]}
  COMPREPLY=()
  while IFS=$'\\t' read -r word note; do
    if [[ $word == / ]]; then
      compopt -o dirnames 2>/dev/null
    else
      COMPREPLY+=("$word")
    fi
  done < <(swarmtop complete -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$current" 2>/dev/null)
}
complete -F _swarmtop swarmtop
`,
  zsh: `#compdef swarmtop
_swarmtop() {
  local line
  local -a found
  for line in \${(f)"$(swarmtop complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
    if [[ $line == / ]]; then
      _files -/
    else
      found+=("\${\${line/$'\\t'/:}%:}")
    fi
  done
  (( $#found )) && _describe swarmtop found
}
if [[ $funcstack[1] == _swarmtop ]]; then
  _swarmtop "$@"
else
  compdef _swarmtop swarmtop
fi
`,
  fish: `function __swarmtop_complete
    set -l current (commandline -ct)
    set -l before (commandline -opc)
    set -e before[1]
    for line in (swarmtop complete -- $before "$current" 2>/dev/null)
        if test "$line" = /
            __fish_complete_directories "$current"
        else
            printf '%s\\n' $line
        end
    end
end
complete -c swarmtop -f -a '(__swarmtop_complete)'
`,
};

export function printScript(shell: keyof typeof SCRIPTS, asJson = false): void {
  if (asJson) printJson({ text: SCRIPTS[shell] });
  else process.stdout.write(SCRIPTS[shell]);
}

export async function printCompletions(program: Command, typed: readonly string[]): Promise<void> {
  const { words, folders } = await complete(program, typed);
  const lines = words.map(({ word, note }) => `${word}\t${shorten(oneLine(note), 70)}\n`);
  process.stdout.write(lines.join('') + (folders ? '/\n' : ''));
}
