/** Replaces characters that could reorder or hide code with their code points. Those that are part of an emoji stay. */
export function revealHiddenCharacters(text: string): string {
  return text.replace(
    /[^\P{Cc}\t\n\r]|\r(?!\n)|[\u2028\u2029]|(?<!\p{Extended_Pictographic}\ufe0f?(?=\ufe0f|\u200d))\p{Default_Ignorable_Code_Point}/gu,
    (character) => `‹U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}›`,
  );
}
