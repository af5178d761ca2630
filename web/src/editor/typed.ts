import { useState } from "react";

/** Props for a field whose text is not always fit for the file: it shows what is typed until it is left. */
export function useTyped(value: string, accept: (text: string) => void) {
  const [typed, setTyped] = useState<string>();
  return {
    value: typed ?? value,
    onChange(text: string) {
      setTyped(text);
      accept(text);
    },
    onBlur: () => setTyped(undefined),
  };
}
