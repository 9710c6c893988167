/** A heading with its paragraphs, or nothing when there are none. */
export function section(title: string, ...paragraphs: (string | false | undefined)[]): string {
  const body = paragraphs.filter(Boolean).join('\n\n');
  return body && `## ${title}\n\n${body}`;
}

export function bullets(items: readonly (string | false | undefined)[]): string {
  return items.flatMap((item) => (item ? [`- ${item.replaceAll('\n', '\n  ')}`] : [])).join('\n');
}

export function document(...sections: (string | false | undefined)[]): string {
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
