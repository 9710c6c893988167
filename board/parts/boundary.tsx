import { Component, type ReactNode, Suspense } from 'react';
import { Fault, Pending } from './error.tsx';

/** Keeps a part that is still loading, or cannot be drawn, from taking the rest of the page with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error: new Error(`This could not be shown (${error.message}). Reloading the page may help.`) };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <Fault error={error} /> : <Suspense fallback={<Pending />}>{this.props.children}</Suspense>;
  }
}
