export { upTo } from '../parse/values.ts';
