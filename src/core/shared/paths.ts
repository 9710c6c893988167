/** Whether a path is `folder` or lies below it. Neither is resolved. */
export function isInside(file: string, folder: string): boolean {
  return `${file}/`.startsWith(folder === '/' ? folder : `${folder}/`);
}
