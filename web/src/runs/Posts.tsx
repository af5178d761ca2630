import { ThumbsDown, ThumbsUp } from "lucide-react";
import { facts, listed } from "~/format.ts";
import { Speech, Writing } from "~/ui/conversation.tsx";
import { Badge } from "~/ui/index.ts";
import { Markdown } from "~/ui/Markdown.tsx";
import { type Post, type Run, threads } from "./run.ts";
import { t } from "./text.ts";
import "./runs.css";

/** The discussion as threads, and then whoever is writing now. */
export function Posts({ run }: { run: Run }) {
  const authorOf = (id: number | null) => run.posts.find((post) => post.id === id)?.author;
  const atWork = run.status === "running" ? run.steps.filter((step) => step.status === "running") : [];
  return (
    <div className="threads" role="log">
      {threads(run.posts).map(({ opening, replies }) => (
        <div key={opening.id} className="card thread">
          <Said post={opening} />
          {replies.map((post) => (
            <Said key={post.id} post={post} to={authorOf(post.reply_to)} />
          ))}
        </div>
      ))}
      {atWork.map(({ id, agent }) => (
        <div key={id} className="card thread unfinished">
          <Speech author={agent}>
            <Writing />
          </Speech>
        </div>
      ))}
    </div>
  );
}

function Said({ post: { id, author, content, up, down }, to }: { post: Post; to?: string | null }) {
  if (!author) return <Markdown text={content} />;
  return (
    <Speech author={author} note={facts(`#${id}`, to && t.replyTo(to))}>
      <Markdown text={content} />
      <div className="cluster votes">
        {up.length > 0 && (
          <Badge tone="success">
            <ThumbsUp role="img" aria-label={t.agree} /> {listed(up)}
          </Badge>
        )}
        {down.length > 0 && (
          <Badge tone="danger">
            <ThumbsDown role="img" aria-label={t.disagree} /> {listed(down)}
          </Badge>
        )}
      </div>
    </Speech>
  );
}
