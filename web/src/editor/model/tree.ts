/** YAML as the gateway reads it: every value is text, and a key may be in any letter case. Changes keep comments. */

import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  parseDocument,
  Scalar,
  visit,
  YAMLMap,
  YAMLSeq,
} from "yaml";

/** An alias repeats what it stands for, so a small file can be a large tree. */
const MOST_VALUES = 700_000;
const MERGE = "<<";

export type Value = string | number | boolean | Value[] | { [key: string]: Value };

/** The gateway also takes `version:1` and a code fence, which are not YAML. */
export function tidy(text: string): string {
  return text
    .replace(/^(\s*)```.*/, "$1")
    .replace(/^```.*(\s*)$(?![\s\S])/m, "$1")
    .replace(/^(version|repeat|discussion|max_repeat):(?=\S)/gim, "$1: ");
}

/** Aliases are written out, so that changing one step cannot change another. Nothing, if it is not YAML. */
export function parse(text: string): Document | undefined {
  const document: Document = parseDocument(tidy(text), { schema: "failsafe", customTags: ["null"], uniqueKeys: false });
  document.contents ??= new YAMLMap();
  if (document.errors.length > 0 || !expandAliases(document)) return undefined;
  visit(document, { Map: (_, map) => merge(map) });
  return document;
}

export function print(document: Document): string {
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function expandAliases(document: Document): boolean {
  const anchored = new Map<string, Node>();
  let left = MOST_VALUES;
  visit(document, {
    Alias(_, { source, comment, commentBefore }, path) {
      const original = anchored.get(source);
      if (original && !path.includes(original))
        return Object.assign(original.clone() as Node, { comment, commentBefore });
      left = 0;
      return visit.BREAK;
    },
    Value(_, node) {
      if (node.anchor) anchored.set(node.anchor, node);
      delete node.anchor;
      return --left > 0 ? undefined : visit.BREAK;
    },
  });
  return left > 0;
}

function merge(map: YAMLMap): void {
  for (let merged = pair(map, MERGE); merged; merged = pair(map, MERGE)) {
    const sources = (isSeq(merged.value) ? merged.value.items : [merged.value]).filter(isMap);
    for (const inherited of sources.flatMap((source) => source.items.splice(0))) {
      const name = word(inherited.key);
      if (name === MERGE || !pair(map, name.toLowerCase())) map.items.push(inherited);
    }
    remove(map, merged);
  }
}

function pair(map: unknown, key: string): Pair | undefined {
  return pairs(map).find((each) => word(each.key).toLowerCase() === key);
}

export const has = (map: unknown, key: string): boolean => pair(map, key) !== undefined;
export const get = (map: unknown, key: string): unknown => pair(map, key)?.value;
export const pairs = (map: unknown): Pair[] => (isMap(map) ? map.items : []);
export const items = (list: unknown): unknown[] => (isSeq(list) ? list.items : []);
export const textOf = (node: unknown): string => (isScalar(node) ? String(node.value ?? "") : "");
export const word = (node: unknown): string => textOf(node).trim();

export function create(value: Value): Scalar | YAMLSeq | YAMLMap {
  if (Array.isArray(value)) return Object.assign(new YAMLSeq(), { flow: true, items: value.map(create) });
  if (typeof value !== "object") return rewrite(new Scalar(""), value);
  const entries = Object.entries(value).map(([key, each]) => new Pair(create(key), create(each)));
  return Object.assign(new YAMLMap(), { items: entries });
}

/** Text is quoted unless it is one word that no reader of YAML takes for anything else. */
export function rewrite(scalar: Scalar, value: string | number | boolean): Scalar {
  const text = String(value);
  const isPlain =
    typeof value !== "string" || /^(?!(true|false|yes|no|on|off|null)$)([a-z_][\w-]*|[1-9]\d*)$/i.test(text);
  const quoting = text.includes("\n") ? Scalar.BLOCK_LITERAL : Scalar.QUOTE_DOUBLE;
  return Object.assign(scalar, { value: text, type: isPlain ? Scalar.PLAIN : quoting });
}

export function put(map: YAMLMap, key: string, value: Value): void {
  const old = pair(map, key.toLowerCase());
  if (!old) map.items.push(new Pair(create(key), create(value)));
  else if (isScalar(old.value) && typeof value !== "object") rewrite(old.value, value);
  else replace(map, old, create(value));
}

function replace(map: YAMLMap, entry: Pair, value: Node): void {
  bequeath(entry.value, map);
  entry.value = value;
}

export function drop(map: YAMLMap, key: string): void {
  const old = pair(map, key.toLowerCase());
  if (old) remove(map, old);
}

export function remove(holder: YAMLMap | YAMLSeq, item: unknown, heir: Node = holder): void {
  for (const part of item instanceof Pair ? [item.key, item.value] : [item]) bequeath(part, heir);
  holder.items = holder.items.filter((each) => each !== item);
}

/** Moves the comments in what is about to go to above what stays. */
function bequeath(leaving: unknown, heir: Node): void {
  if (!isNode(leaving)) return;
  const comments = [heir.commentBefore];
  visit(leaving, { Node: (_, node) => void comments.push(node.commentBefore, node.comment) });
  heir.commentBefore = comments.filter(Boolean).join("\n") || null;
}

/** The mapping under a key, which is made if need be. */
export function mapAt(map: YAMLMap, key: string): YAMLMap {
  const old = get(map, key);
  if (isMap(old)) return old;
  put(map, key, {});
  return mapAt(map, key);
}

/** Adds to the list under a key, of which a lone value becomes the first entry. A new list has a line for each entry. */
export function append(map: YAMLMap, key: string, item: Node, { inline = false } = {}): void {
  const old = get(map, key);
  if (isSeq(old)) {
    if (old.items.length === 0) old.flow = inline;
    old.items.push(item);
  } else {
    put(map, key, !isCollection(old) && word(old) ? [word(old)] : []);
    append(map, key, item, { inline });
  }
}

/** Takes some keys out of a mapping, with their comments, into a new one. */
export function extract(map: YAMLMap, keys: readonly string[]): YAMLMap {
  const taken = map.items.filter((each) => keys.includes(word(each.key).toLowerCase()));
  map.items = map.items.filter((each) => !taken.includes(each));
  return Object.assign(new YAMLMap(), { items: taken });
}
