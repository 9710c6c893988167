export interface CheckScripts {
  scripts: string[];
  makeTargets: string[];
  /** Package scripts that start the app for a browser check. They are not protected. */
  appScripts?: string[];
}
