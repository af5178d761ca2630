import { QueryErrorResetBoundary } from "@tanstack/react-query";
import { CloudOff, type LucideIcon } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { Button } from "./button.tsx";
import { common } from "./text.ts";

type EmptyProps = { icon: LucideIcon; title: string; children?: ReactNode; action?: ReactNode };

/** Says what belongs here, and how to get the first one. */
export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="empty">
      <span className="halo">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading() {
  return (
    <div className="dots loading" role="progressbar" aria-label={common.loading}>
      <i />
      <i />
      <i />
    </div>
  );
}

/** Shows the wait and the failure of whatever loads inside it. */
export function Boundary({ children }: { children: ReactNode }) {
  return (
    <QueryErrorResetBoundary>
      {({ reset }) => (
        <Catch onRetry={reset}>
          <Suspense fallback={<Loading />}>{children}</Suspense>
        </Catch>
      )}
    </QueryErrorResetBoundary>
  );
}

class Catch extends Component<{ onRetry: () => void; children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  retry = () => {
    // Anything but a refusal may be a script that failed to load, which only a new page fetches again.
    if (this.state.error && !("status" in this.state.error)) return location.reload();
    this.props.onRetry();
    this.setState({ error: undefined });
  };

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Empty icon={CloudOff} title={common.failed} action={<Button onClick={this.retry}>{common.retry}</Button>}>
        {this.state.error.message}
      </Empty>
    );
  }
}
