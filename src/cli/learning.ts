// The commands that learn from past runs.
import type { Command } from 'commander';

export function addLearningCommands(_command: (usage: string, summary: string) => Command): void {}
