// Paths within a checkout, as git writes them.

/** The folder in which `pawl apply` works when the git folder and the checkout are on different file systems. */
export const SPARE_FOLDER = '.pawl-apply';

/** The parent folder. Empty for a path at the top of the checkout. */
export function parentOf(file: string): string {
  return file.slice(0, Math.max(0, file.lastIndexOf('/')));
}

export function nameOf(file: string): string {
  return file.slice(file.lastIndexOf('/') + 1);
}

export function childOf(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** The folders above a path, outermost first, without the checkout itself. */
export function parentsOf(file: string): string[] {
  const parent = parentOf(file);
  return parent ? [...parentsOf(parent), parent] : [];
}

export function isAttributesFile(file: string): boolean {
  return nameOf(file) === '.gitattributes';
}

/**
 * Whether a change must not write this path. A git tree can hold any name, even one that leads out of the checkout or
 * into a git folder.
 */
export function isReserved(file: string): boolean {
  const names = file.toLowerCase().split('/');
  return names[0] === SPARE_FOLDER || names.some((name) => ['', '.', '..', '.git'].includes(name));
}
