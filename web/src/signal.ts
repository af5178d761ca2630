import { useSyncExternalStore } from "react";

/** A value that lives outside React, and that components can follow with `useSignal`. */
export function signal<T>(value: T) {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next: T) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener: () => void) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

export function useSignal<T>({ subscribe, get }: ReturnType<typeof signal<T>>): T {
  return useSyncExternalStore(subscribe, get);
}
