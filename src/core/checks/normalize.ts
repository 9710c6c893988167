const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}';

const VOLATILE: readonly (readonly [RegExp, string])[] = [
  [/(?:\/private)?(?:\/tmp|\/var\/tmp|\/var\/folders|\/dev\/shm|\/run\/user)\/[^\s'"`:,)]*/g, '<tmp>'],
  [/\btmp[._-]?\w{6,}\b/g, '<tmp>'],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '<id>'],
  [/\b\d{4}[-/]\d\d[-/]\d\d(?:[T _]\d\d[:_-]\d\d(?:[:_-]\d\d)?(?:[.,_]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?)?/g, '<time>'],
  [
    new RegExp(`\\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:${MONTH} {1,2}\\d\\d?|\\d\\d? ${MONTH})\\b`, 'g'),
    '<time>',
  ],
  [/(?<![\w.]:?)\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?/g, '<time>'],
  [/\b\d{1,12}(?:\.\d{1,12})? ?(?:ns|µs|us|ms|s|secs?|seconds?|milliseconds?|m|min)\b/g, '<span>'],
  [/\b(duration\w*|elapsed|time|took|pid|port|seed|thread)\b[ :=(]{1,3}\d[\d.]*/gi, '$1 <n>'],
  [/\b(localhost|127\.0\.0\.1|0\.0\.0\.0|node):\d{2,7}\b/g, '$1:<n>'],
  [/\b0x[\da-f]{6,}\b|\b(?=[a-f]{0,63}\d)[\da-f]{10,64}(?:\.\d+)?\b/gi, '<id>'],
];

/** Replaces everything that differs between two runs of the same code: times, ids and temporary paths. */
export function normalizeOutput(text: string): string {
  return VOLATILE.reduce((result, [pattern, label]) => result.replace(pattern, label), text);
}

/**
 * Line numbers, long numbers, process ids and random suffixes. Not used for test names, because two names may differ
 * only in these.
 */
const INCIDENTAL =
  /(?<=\w\.\w{1,5})(?::\d+){1,2}|<id>|\d{5}[\dT.]*|(?<=\w)\[\d+\]:|(?<=\w-)(?=[a-z]*[A-Z\d])[A-Za-z\d]{6,10}\b/g;

/** A failure's message without the details that can change while the failure stays the same. */
export function normalizeMessage(text: string): string {
  return normalizeOutput(text).replace(INCIDENTAL, '');
}
