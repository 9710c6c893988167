/** A file that keeps a repository's loops running unattended. */
export interface ServiceFile {
  file: string;
  text: string;
  /** What the user does next. */
  next: string[];
}
