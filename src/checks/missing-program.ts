import path from 'node:path';

/** The messages with which shells and launchers report a missing program. */
const NOT_FOUND_MESSAGES = [
  /(?:^|: )([^\s:]+): (?:command )?not found$/,
  /command not found: (\S+)$/,
  /^(?:\S*\/)?env: ['‘]?([^\s'’:]+)['’]?: No such file/,
  /^(?:\S*sh|make(?:\[\d+\])?): (?:line \d+: )?([^\s:]+): (?:No such file or directory|Command not found)$/,
  /python[\d.]*: No module named '?(pytest|mypy|ruff|flake8|pylint|coverage|tox|nox|black|pyright)'?$/,
  /^error: (?:Failed to spawn|no such command): `([^`]+)`/,
  /Command "([^"]+)" not found$/,
  /npx canceled due to missing packages.*\["([^"]+)"/,
];
const NOT_FOUND = 127;

export interface MissingProgramWatch {
  line(text: string): void;
  /**
   * The program that a failed check needs and that is not installed. A missing file of the repository does not count.
   */
  result(exit: number | null, ranTests: boolean): string | undefined;
}

export function watchForMissingProgram(command: string, root: string): MissingProgramWatch {
  let program: string | undefined;
  let passedOn = false;
  return {
    line(text: string): void {
      if (text.length > 500 || !/not found|No such|no such|No module|Failed to spawn|missing packages|127/.test(text))
        return;
      passedOn ||= /(Error|exit code:?|exited with) 127\b/.test(text);
      program = NOT_FOUND_MESSAGES.map((sign) => sign.exec(text.trim())?.[1]).find(Boolean) ?? program;
    },
    result(exit: number | null, ranTests: boolean): string | undefined {
      if (program === undefined || exit === 0 || belongsInRepository(program, root)) return undefined;
      // A test may print such a line too. So also require the shell's exit code 127, or that the command names the
      // program.
      const named = command.split(/[\s;&|()'"]+/).includes(program);
      return exit === NOT_FOUND || (!ranTests && (passedOn || named)) ? program : undefined;
    },
  };
}

function belongsInRepository(program: string, root: string): boolean {
  if (/(^|\/)(node_modules|\.?venv)\//.test(program)) return false;
  return path.isAbsolute(program) ? program.startsWith(`${root}/`) : program.includes('/');
}
