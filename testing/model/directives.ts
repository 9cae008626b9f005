export interface Directive {
  verb: string;
  rest: string;
}

/** Where a directive's text ends. Brackets may nest, so that it can hold JSON, or the script of a subagent. */
function endOf(line: string, start: number): number {
  let depth = 0;
  for (let at = start; at < line.length; at++) {
    if (line[at] === '[') depth++;
    else if (line[at] === ']' && depth > 0) depth--;
    else if (line.startsWith(']]', at) && line[at + 2] !== ']') return at;
  }
  const unbalanced = line.slice(start).search(/\]\](?!\])/);
  return unbalanced < 0 ? -1 : start + unbalanced;
}

function directivesOfLine(line: string): Directive[] {
  const opening = /\[\[(say|think|stream|write|run|call|plan|limit|fail) /g;
  const found: Directive[] = [];
  for (let match = opening.exec(line); match; match = opening.exec(line)) {
    const end = endOf(line, opening.lastIndex);
    if (end < 0) break;
    found.push({ verb: match[1] as string, rest: line.slice(opening.lastIndex, end) });
    opening.lastIndex = end + 2;
  }
  return found;
}

/** The directives of a prompt's last line that has any. */
export const directivesOf = (prompt: string): Directive[] =>
  prompt
    .split('\n')
    .map(directivesOfLine)
    .findLast((directives) => directives.length > 0) ?? [];
