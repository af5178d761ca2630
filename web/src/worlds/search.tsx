import { useDeferredValue, useState } from "react";
import { Button } from "~/ui/index.ts";
import { t } from "./text.ts";

const PAGE = 20;

/** The words and the page of a listing. What is shown stays until its successor has loaded. */
export function useSearch() {
  const [wanted, setWanted] = useState({ words: "", page: 1 });
  const { words, page } = useDeferredValue(wanted);
  const turn = (by: number) => () => setWanted({ words, page: page + by });
  return {
    box: { value: wanted.words, onChange: (words: string) => setWanted({ words, page: 1 }) },
    query: { query: words.trim() || undefined, page, limit: PAGE },
    pager: (hasMore: boolean) =>
      (hasMore || page > 1) && (
        <div className="actions">
          <Button disabled={page === 1} onClick={turn(-1)}>
            {t.earlier}
          </Button>
          <Button disabled={!hasMore} onClick={turn(1)}>
            {t.later}
          </Button>
        </div>
      ),
  };
}
