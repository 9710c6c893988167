// An agent's Markdown. Its HTML stays text, and a picture is never fetched: its address could carry a secret out.
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import gfm from 'remark-gfm';

/** Parsing is slow on more, and worse on text that is made to be. */
const MOST_CHARACTERS = 40_000;

const COMPONENTS: Components = {
  h1: 'h3',
  h2: 'h3',
  h3: 'h4',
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
  if (text.length > MOST_CHARACTERS) return <pre>{text}</pre>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[gfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
