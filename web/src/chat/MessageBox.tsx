import { Paperclip, X } from "lucide-react";
import { useState } from "react";
import { api } from "~/api/client.ts";
import { useAction } from "~/api/query.ts";
import { nameOf, pickFiles, upload } from "~/files/files.ts";
import { Composer } from "~/ui/conversation.tsx";
import { Button, IconButton } from "~/ui/index.ts";
import { t } from "./text.ts";

type Props = { session: string; label: string; onSent?: () => void; onStop?: () => void };

export function MessageBox({ session, label, onSent, onStop }: Props) {
  const [files, setFiles] = useState<string[]>([]);
  const attach = useAction(async (picked: File[]) => {
    for (const file of picked) {
      const path = await upload(file);
      setFiles((others) => [...others, path]);
    }
  });

  async function send(text: string, key: string) {
    await api.POST("/api/sessions/{id}/messages", { params: { path: { id: session } }, body: { text, files, key } });
    setFiles([]);
    onSent?.();
  }

  const attached = files.map((path) => (
    <Button
      key={path}
      small
      icon={X}
      aria-label={t.detach(nameOf(path))}
      onClick={() => setFiles(files.filter((other) => other !== path))}
    >
      <span>{nameOf(path)}</span>
    </Button>
  ));
  return (
    <Composer
      label={label}
      onSend={send}
      onStop={onStop}
      hasMore={files.length > 0}
      disabled={attach.busy}
      above={files.length > 0 && <div className="cluster files">{attached}</div>}
      before={<IconButton label={t.attach} icon={Paperclip} busy={attach.busy} onClick={() => pickFiles(attach.run)} />}
    />
  );
}
