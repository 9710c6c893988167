// Loads a command's code when the command runs, so that `pawl --help` is instant. The build leaves the files in
// commands/ out of dist/pawl.cjs, and routes these imports through chunks.ts.
// biome-ignore-all lint/nursery/useExplicitReturnType: a return type would only repeat the path.

export const load = {
  audit: () => import('./commands/learning/audit.ts'),
  check: () => import('./commands/runs/check.ts'),
  completion: () => import('./commands/completion.ts'),
  cost: () => import('./commands/loops/cost.ts'),
  demo: () => import('./commands/demo.ts'),
  diffApply: () => import('./commands/runs/diff-apply.ts'),
  doctor: () => import('./commands/doctor.ts'),
  evalTune: () => import('./commands/learning/eval-tune.ts'),
  fire: () => import('./commands/loops/fire.ts'),
  fleet: () => import('./commands/fleet.ts'),
  gc: () => import('./commands/gc.ts'),
  goal: () => import('./commands/runs/goal.ts'),
  hook: () => import('./commands/hook.ts'),
  init: () => import('./commands/loops/init.ts'),
  insights: () => import('./commands/learning/insights.ts'),
  land: () => import('./commands/runs/land.ts'),
  lessons: () => import('./commands/learning/lessons.ts'),
  loops: () => import('./commands/loops/loops.ts'),
  mcp: () => import('./commands/mcp.ts'),
  requireUser: () => import('./commands/require-user.ts'),
  serve: () => import('./commands/serve.ts'),
  show: () => import('./commands/runs/show.ts'),
  state: () => import('./commands/loops/state.ts'),
  steer: () => import('./commands/runs/steer.ts'),
  wait: () => import('./commands/runs/wait.ts'),
} satisfies Record<string, () => Promise<object>>;
