// Renders an agent's Markdown. HTML is shown as text. Images are never fetched, because an image's URL could leak a
// secret.
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import gfm from 'remark-gfm';

/** Longer text is not parsed. Parsing it would be slow, above all if the text was crafted to be slow. */
const MAX_CHARACTERS = 40_000;

const COMPONENTS: Components = {
  h1: 'h3',
  h2: 'h3',
  h3: 'h4',
  table: ({ children }): ReactNode => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: on a narrow screen it scrolls, and a keyboard must reach it
    <div className="scrolls" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  img: ({ alt, src }): ReactNode => `[picture: ${alt || src}]`,
  input: ({ checked }): ReactNode => (checked ? '☑' : '☐'),
  a: ({ href = '', children }): ReactNode =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer noopener">
        {children || href}
      </a>
    ) : (
      children
    ),
};

export default function Markdown({ text }: { text: string }): ReactNode {
  if (text.length > MAX_CHARACTERS) return <pre>{text}</pre>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[gfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
