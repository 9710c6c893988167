import { Component, type ReactNode, Suspense } from 'react';
import { ErrorMessage, Pending } from './error.tsx';

/** Keeps the rest of the page visible while its children load, or when they fail to render. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error: new Error(`This could not be shown (${error.message}). Reloading the page may help.`) };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <ErrorMessage error={error} /> : <Suspense fallback={<Pending />}>{this.props.children}</Suspense>;
  }
}
