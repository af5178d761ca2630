import { type Query, QueryClient, queryOptions, useMutation, useSuspenseQuery } from "@tanstack/react-query";
import type { ClientPathsWithMethod, FetchOptions, MethodResponse } from "openapi-fetch";
import { toast } from "~/ui/toast.tsx";
import { answer, api, isPassing } from "./client.ts";
import type { paths } from "./schema.d.ts";

const PATIENCE_MS = 20_000;

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      retry: (failures, error) => failures < 2 && isPassing(error),
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});

export type Path = ClientPathsWithMethod<typeof api, "get">;
type Params<P extends Path> = FetchOptions<paths[P]["get"]>["params"];
type Arguments<P extends Path> = undefined extends Params<P> ? [params?: Params<P>] : [params: Params<P>];
export type Got<P extends Path> = MethodResponse<typeof api, "get", P>;

/** A GET as options for any of TanStack Query's hooks. Its key starts with the path, which `refresh` relies on. */
export function get<P extends Path>(path: P, ...[params]: Arguments<P>) {
  return queryOptions({
    queryKey: [path, params],
    // The signature has checked the parameters, which the client cannot do for a path that is still generic.
    queryFn: () =>
      answer(api.GET(path as never, { params, signal: AbortSignal.timeout(PATIENCE_MS) } as never)) as Promise<Got<P>>,
  });
}

/** A GET's answer. The nearest `Boundary` shows the wait, or the failure. */
export function useGet<P extends Path>(path: P, ...params: Arguments<P>) {
  return useSuspenseQuery(get(path, ...params)).data;
}

/** Fetches again what is on screen from paths with these beginnings, or from all. */
export async function refresh(...prefixes: string[]) {
  const predicate = ({ queryKey }: Query) =>
    !prefixes.length || prefixes.some((prefix) => String(queryKey[0]).startsWith(prefix));
  // An answer on its way may predate the change. Cancelling it instead would starve a slow line during a busy run.
  const underWay = queries.getQueryCache().findAll({ predicate, fetchStatus: "fetching" });
  await Promise.allSettled(underWay.map((query) => query.promise));
  await queries.invalidateQueries({ predicate }, { cancelRefetch: false });
}

/** A change that someone asks for. A failure is shown as a toast, and success refreshes the screen. */
export function useAction<Input = void, Output = unknown>(act: (input: Input) => Promise<Output>, done?: string) {
  const { mutate, isPending } = useMutation({
    mutationFn: act,
    onError: (error) => toast(error.message, "danger"),
    onSuccess() {
      if (done) toast(done);
      return refresh();
    },
  });
  return { run: mutate, busy: isPending };
}
