// Flattens a shell script into words and operators.
//
// The result decides which check scripts are protected, so missing a command is worse than seeing one too many. Text
// that a program may run as commands (a here-document, a string of several lines, an array) is therefore read as
// commands too, and so is a script that the parser rejects.
import {
  type Command,
  type CommandExpansionPart,
  type CompoundList,
  forEachChild,
  type HereDoc,
  type ParsedScript,
  type ProcessSubstitutionPart,
  parse,
  type Redirection,
  type Statement,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';

export type ShellToken =
  | { kind: 'word'; text: string }
  /** Ends a command. A line break is `\n`. `$(` and `<(` start a command whose output is captured. */
  | { kind: 'operator'; text: string }
  /** The current command writes its output to a file. */
  | { kind: 'output-file' }
  /** A command substitution in double quotes or in backticks. */
  | { kind: 'substitution'; tokens: ShellToken[] }
  /** A second, looser reading of a command whose words may hold more commands. */
  | { kind: 'second-reading'; tokens: ShellToken[] };

const CLOSING_KEYWORDS: Partial<Record<SyntaxNode['type'], string>> = {
  If: 'fi',
  For: 'done',
  ArithmeticFor: 'done',
  Select: 'done',
  While: 'done',
  Case: 'esac',
  BraceGroup: '}',
};
const OPENING_KEYWORDS: Partial<Record<SyntaxNode['type'], string>> = {
  For: 'for',
  Select: 'select',
  Case: 'case',
  TestCommand: '[[',
};

export function tokenize(script: string): ShellToken[] {
  const walker = new TreeWalker(script);
  try {
    walker.visit(parse(script));
    return walker.tokens;
  } catch {
    // A syntax error, or an expression that is too deep for the stack.
    return tokenizeLoosely(script);
  }
}

class TreeWalker {
  readonly tokens: ShellToken[] = [];
  readonly #source: string;
  /** The here-documents of the current statement. Their text comes after the statement. */
  readonly #hereDocs: HereDoc[] = [];

  constructor(source: string) {
    this.#source = source;
  }

  /** Throws on a syntax error, because the tree that the parser recovers may lack commands. */
  visit(node: SyntaxNode): void {
    if (node.type === 'Script' && node.errors?.length) throw new SyntaxError(node.errors[0]?.message);
    switch (node.type) {
      case 'Statement':
        this.#statement(node);
        break;
      case 'AndOr':
      case 'Pipeline':
        for (const [at, command] of node.commands.entries()) {
          if (at > 0) this.#operator(node.operators[at - 1] as string);
          this.visit(command);
        }
        break;
      case 'Command':
        this.#command(node);
        break;
      case 'Subshell':
        this.#subshell('(', node.pos, node.body);
        break;
      case 'CompoundList':
      case 'CaseItem':
        forEachChild(node, (child) => {
          this.#operator('\n');
          this.visit(child);
        });
        break;
      case 'Word':
        this.#word(node);
        break;
      case 'Assignment':
        if (node.value.type === 'Word') this.#word(node.value, `${node.name}=`);
        else this.#append(tokenizeLoosely(node.text));
        break;
      case 'ArithmeticCommand':
        // To a POSIX shell, `((a))` is a command in two subshells.
        this.#append(tokenizeLoosely(`((${node.body}))`));
        break;
      case 'Redirect':
      case 'HereString':
      case 'HereDoc':
        this.#redirection(node);
        break;
      case 'CommandExpansion':
      case 'ArithmeticCommandExpansion':
        if (node.script) this.#substitution(node.script);
        break;
      default:
        this.#keyword(OPENING_KEYWORDS[node.type]);
        this.#children(node);
        // A pipe or a redirection after `done` then belongs to the loop, and not to the last command in the loop.
        this.#keyword(CLOSING_KEYWORDS[node.type]);
    }
  }

  #children(node: SyntaxNode): void {
    forEachChild(node, (child) => this.visit(child));
  }

  #statement({ command, background }: Statement): void {
    this.visit(command);
    const hasSemicolon = /^[ \t]*;(?![;&])/.test(this.#source.slice(command.end, command.end + 100));
    if (background) this.#operator('&');
    else this.#operator(hasSemicolon ? ';' : '\n');
    for (const { body, delimiter } of this.#hereDocs.splice(0)) {
      this.#append(tokenizeLoosely(`${body.text}\n${delimiter?.value ?? ''}\n`));
    }
  }

  #command(command: Command): void {
    const parts = [...command.prefix, ...(command.name ? [command.name] : []), ...command.suffix];
    if (parts.some(mayHideCommands)) {
      const tokens = tokenizeLoosely(this.#source.slice(command.pos, command.end));
      this.tokens.push({ kind: 'second-reading', tokens });
    }
    for (const part of parts) this.visit(part);
  }

  /**
   * An unquoted substitution splits its command in two. pawl cannot know what the substitution expands to, so the
   * words after it count as a command of their own. That finds the script in a Makefile's `$(PYTHON) check.py`.
   */
  #word(word: Word, prefix = ''): void {
    let text = prefix;
    let isSplit = false;
    for (const part of word.parts ?? []) {
      if (isUnquotedSubstitution(part) && part.script) {
        const isProcess = part.type === 'ProcessSubstitution';
        if (!isProcess) this.tokens.push(wordToken(`${text}$`));
        this.#subshell(isProcess ? '<(' : '$(', part.pos, part.script);
        text = '';
        isSplit = true;
      } else {
        this.#findSubstitutions(part);
        text += part.type === 'Literal' ? part.value : part.text.replace(/["']/g, '');
      }
    }
    if (!isSplit) this.tokens.push(wordToken(prefix + word.value));
    else if (text !== '') this.tokens.push(wordToken(text));
  }

  #findSubstitutions(node: SyntaxNode): void {
    if (node.type === 'CommandExpansion' || node.type === 'ArithmeticCommandExpansion') this.visit(node);
    else forEachChild(node, (child) => this.#findSubstitutions(child));
  }

  #substitution(script: ParsedScript): void {
    const walker = new TreeWalker(script.source ?? this.#source);
    walker.visit(script);
    this.tokens.push({ kind: 'substitution', tokens: walker.tokens });
  }

  #subshell(opener: string, start: number, body: ParsedScript | CompoundList): void {
    this.#operator(opener);
    // Only a command on the line of the opening bracket counts as captured, which protects more scripts.
    if (this.#source.slice(start, body.commands[0]?.pos ?? start).includes('\n')) this.#operator('\n');
    if (body.type === 'Script') this.visit(body);
    else this.#children(body);
    const last = this.tokens.at(-1);
    if (last?.kind === 'operator' && last.text === '\n') this.tokens.pop();
    this.#operator(')');
  }

  #redirection(redirection: Redirection): void {
    if (redirection.type === 'HereDoc') {
      this.#hereDocs.push(redirection);
      return;
    }
    if (writesToFile(redirection)) this.tokens.push({ kind: 'output-file' });
    if (!redirection.target) return;
    // The target is not an argument of the command, but it may hold commands, as in `< <(./check.sh)`.
    const walker = new TreeWalker(this.#source);
    walker.visit(redirection.target);
    const name = walker.tokens.findIndex(({ kind }) => kind !== 'substitution');
    this.#append(walker.tokens.filter(({ kind }, at) => at !== name || kind !== 'word'));
  }

  #keyword(text: string | undefined): void {
    if (text) this.tokens.push(wordToken(text));
  }

  #operator(text: string): void {
    this.tokens.push({ kind: 'operator', text });
  }

  #append(tokens: readonly ShellToken[]): void {
    for (const token of tokens) this.tokens.push(token);
  }
}

function isUnquotedSubstitution(part: WordPart): part is CommandExpansionPart | ProcessSubstitutionPart {
  return part.type === 'ProcessSubstitution' || (part.type === 'CommandExpansion' && part.text.startsWith('$'));
}

/**
 * Whether a part of a command holds a string of several lines (as in `docker run image sh -c '…'`), arithmetic, or a
 * list of commands in backticks.
 */
function mayHideCommands(node: SyntaxNode | undefined): boolean {
  if (node?.type === 'Assignment') return mayHideCommands(node.value);
  if (node?.type === 'HereString') return mayHideCommands(node.target);
  if (node?.type !== 'Word') return false;
  return (node.parts ?? []).some(
    (part) => part.type === 'ArithmeticExpansion' || (!isUnquotedSubstitution(part) && /\n|^`.*[;&|]/.test(part.text)),
  );
}

function wordToken(value: string): ShellToken {
  return { kind: 'word', text: value.replace(/\$\{(\w+)\}/g, '$$$1') };
}

/** `&>` does not count: a file with both streams is a log, which no later command checks. */
function writesToFile(redirection: Redirection): boolean {
  if (redirection.type !== 'Redirect' || !/^>>?$/.test(redirection.operator)) return false;
  return redirection.target !== undefined && !/^(\/dev\/|>\()/.test(redirection.target.value);
}

/** A comment, an operator, or the text between two operators. A quote that has no partner matches nothing. */
const LOOSE_PIECE =
  /(?<comment>#.*)|(?<operator>&&|\|[|&]?|[<>]\(|&(?!>)|[;()])|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[<>]&|&>|(?<=\S)#|[<>](?!\()|[^"'\\;&|()<>#])+/g;

/** Reads text that need not be valid shell. Each line is cut at its operators, and each piece is parsed alone. */
function tokenizeLoosely(text: string): ShellToken[] {
  return text.split('\n').flatMap((line, at): ShellToken[] => {
    const tokens = [...line.matchAll(LOOSE_PIECE)].flatMap(({ 0: piece, groups, index }): ShellToken[] => {
      if (groups?.comment) return [];
      if (!groups?.operator) return tokenizePiece(piece);
      return [{ kind: 'operator', text: piece === '(' && line[index - 1] === '$' ? '$(' : piece }];
    });
    return at === 0 ? tokens : [{ kind: 'operator', text: '\n' }, ...tokens];
  });
}

function tokenizePiece(piece: string): ShellToken[] {
  // After a program name, keywords such as `then` are ordinary words. An unpaired backtick would swallow the rest.
  const command = parse(`: ${piece.replaceAll('`', '\\`')}`).commands[0]?.command;
  if (command?.type !== 'Command') return [];
  return command.suffix.flatMap((part): ShellToken[] => {
    if (part.type === 'Word') return [wordToken(part.value)];
    if (part.type === 'Assignment') return [wordToken(part.text)];
    return writesToFile(part) ? [{ kind: 'output-file' }] : [];
  });
}
