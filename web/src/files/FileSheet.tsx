import { useSuspenseQuery } from "@tanstack/react-query";
import { Download, Trash2 } from "lucide-react";
import { api } from "~/api/client.ts";
import { useAction } from "~/api/query.ts";
import { Document } from "~/ui/Document.tsx";
import { Button, common, confirm, Sheet } from "~/ui/index.ts";
import { nameOf, read, write } from "./files.ts";
import { t } from "./text.ts";

type Props = { path: string; onClose: () => void };

const LONGEST_SHOWN = 200_000;
/** Not SVG, which is a document, and can hold script. */
const PICTURE = /\.(png|jpe?g|gif|webp|avif)$/i;

/** The text of a file that is short enough to show, and is all UTF-8. */
async function textOf(blob: Blob) {
  if (blob.size > LONGEST_SHOWN) return null;
  const text = await blob.text();
  return text.includes("\ufffd") || text.includes("\0") ? null : text;
}

function download(blob: Blob, name: string) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function Picture({ blob, name }: { blob: Blob; name: string }) {
  function show(image: HTMLImageElement) {
    image.src = URL.createObjectURL(blob);
    return () => URL.revokeObjectURL(image.src);
  }
  return <img ref={show} className="picture" alt={name} />;
}

function Contents({ path, onClose }: Props) {
  const name = nameOf(path);
  const { blob, text } = useSuspenseQuery({
    queryKey: ["/api/file", path],
    async queryFn() {
      const blob = await read(path);
      return { blob, text: await textOf(blob) };
    },
  }).data;
  const remove = useAction(async () => {
    if (!(await confirm({ title: t.deleteFile(name), body: t.forGood, action: common.delete }))) return;
    await api.DELETE("/api/file", { params: { query: { path } } });
    onClose();
  });
  return (
    <>
      {PICTURE.test(path) ? (
        <Picture blob={blob} name={name} />
      ) : text === null ? (
        <p className="muted">{t.noPreview}</p>
      ) : (
        <Document title={t.content} content={text} hint={t.blank} onSave={(content) => write(path, content)}>
          {path.endsWith(".md") ? undefined : <pre className="verbatim">{text}</pre>}
        </Document>
      )}
      <div className="actions">
        <Button kind="danger" icon={Trash2} busy={remove.busy} onClick={() => remove.run()}>
          {common.delete}
        </Button>
        <Button icon={Download} onClick={() => download(blob, name)}>
          {t.download}
        </Button>
      </div>
    </>
  );
}

export function FileSheet(props: Props) {
  return (
    <Sheet wide title={nameOf(props.path)} onClose={props.onClose}>
      <Contents {...props} />
    </Sheet>
  );
}
