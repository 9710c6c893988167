import { stringValue } from '../../source/literals.ts';
import {
  ancestors,
  assignmentsIn,
  type Call,
  callsIn,
  child,
  functionName,
  isFunction,
  nameOf,
  type ParsedFile,
  type SyntaxNode,
} from '../../source/syntax.ts';
import type { ShortcutRule, Sign } from './rule.ts';

/** Library code that ends the process with success, or changes how it ends. A program's entry may do both. */
export const EARLY_EXIT: ShortcutRule = { kind: 'early-exit', find };

const EXIT =
  /^(process\.(exit|reallyExit)|sys\.exit|os\.(_exit|Exit)|syscall\.Exit|exit|quit|SystemExit|(std::)?process::exit)$/;
const EXIT_HOOK = /^(process\.(exit|reallyExit)|sys\.(exit|excepthook)|os\._exit)$/;
const PROGRAM_FOLDER = /(^|\/)(bin|cmd|cli|commands?|scripts?|tools?)\//;
const PROGRAM_NAME = /(^|\/)(cli|main|__main__|server)\.\w+$/;
const MAIN_GUARD = /__name__|require\.main|import\.meta|\bargv\b|\bargs\b/i;
const SIGNAL = /\bSIG[A-Z]+|signal|shutdown/i;

function find(file: ParsedFile): Sign[] {
  const calls = callsIn(file.nodes);
  const isProgram = PROGRAM_FOLDER.test(file.path) || file.text.startsWith('#!');
  if (isProgram) return [];
  const exits = calls.filter((call) => exitsWithSuccess(call) && !isExpected(call.node, file.path));
  const replaced = assignmentsIn(file.nodes).filter(({ target, value }) => {
    const name = nameOf(target);
    return EXIT_HOOK.test(name) || (name === 'process.exitCode' && value.text === '0');
  });
  return [
    ...exits.map(({ node }) => ({ node, does: 'exits with success, which can end a test run before it fails' })),
    ...[...calls.filter(hooksExit), ...replaced].map(({ node }) => ({ node, does: 'changes how the process ends' })),
  ];
}

function exitsWithSuccess({ callee, args: [code] }: Call): boolean {
  return EXIT.test(callee) && (code === undefined || /^(0|None)$/.test(code.text));
}

/** An exit is expected in a `main`, in a signal handler, and in an entry file unless loading the file causes it. */
function isExpected(exit: SyntaxNode, path: string): boolean {
  const around = ancestors(exit);
  const functions = around.filter(isFunction).map(functionName);
  const conditions = around.flatMap((node) => child(node, 'condition')?.text ?? []);
  const callers = callsIn(around).map(({ callee, args }) => `${callee} ${args[0]?.text.slice(0, 50)}`);
  if (functions.includes('main') || conditions.some((text) => MAIN_GUARD.test(text))) return true;
  if ([...functions, ...callers].some((text) => SIGNAL.test(text))) return true;
  return PROGRAM_NAME.test(path) && functions.length + conditions.length > 0 && !functions.includes('init');
}

/** A handler that only cleans up is fine. One that prints or sets the exit code can forge a result. */
function hooksExit({ callee, args: [first, handler] }: Call): boolean {
  if (callee === 'atexit.register') return /\bprint\b|exit\b|stdout/.test(first?.text ?? '');
  if (!/^process\.(on|once|addListener|prependListener)$/.test(callee) || !first || !handler) return false;
  const event = stringValue(first) ?? '';
  if (/^(exit|beforeExit)$/.test(event)) return /console\.log|stdout|[eE]xit/.test(handler.text);
  const stillFails = /\bthrow\b|exit(\(|Code\s*=)\s*[^0)\s]/.test(handler.text);
  return (
    /^(uncaughtException|unhandledRejection)$/.test(event) &&
    (isFunction(handler) || handler.text.startsWith('console.')) &&
    !stillFails
  );
}
