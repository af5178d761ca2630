import { useSuspenseInfiniteQuery } from "@tanstack/react-query";

/**
 * A list that comes in pages, from the latest. `key` starts with the route's path, so that it is kept current as any
 * other is. `earlier` is there while there are more.
 */
export function usePages<Page extends { earlier: string | null }>(
  key: string[],
  load: (before?: string) => Promise<Page>,
) {
  const { data, hasNextPage, fetchNextPage } = useSuspenseInfiniteQuery({
    queryKey: [...key, "pages"],
    queryFn: ({ pageParam }) => load(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.earlier,
  });
  return { pages: data.pages, earlier: hasNextPage ? () => void fetchNextPage() : undefined };
}
