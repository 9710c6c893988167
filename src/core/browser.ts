export interface BrowserCheck {
  url: string;
}
