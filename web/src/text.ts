import { preference } from "./preferences.ts";

const browser = navigator.language;

/** Fixed while the page lives: choosing another language loads the page again. */
export const language: "en" | "zh" = (preference("language") ?? browser).startsWith("zh") ? "zh" : "en";

/** For dates and numbers: the browser's own region, as long as it is one of that language. */
export const locale = browser.startsWith(language) ? browser : language;

type Message = string | ((...values: never[]) => string);
type Translation<M> = M extends (...values: infer Values) => string ? (...values: Values) => string : string;

/** A feature's interface text. The Chinese must have the same keys as the English, and take the same values. */
export function text<English extends Record<string, Message>>(
  en: English,
  zh: NoInfer<{ [Key in keyof English]: Translation<English[Key]> }>,
) {
  return (language === "zh" ? zh : en) as typeof zh;
}

/** "1 task", "2 tasks". */
export function count(number: number, noun: string, plural = `${noun}s`) {
  return `${number} ${number === 1 ? noun : plural}`;
}
