import { Upload } from "lucide-react";
import { useAction } from "~/api/query.ts";
import { pickFiles, upload } from "~/files/files.ts";
import { href, useRoute } from "~/route.ts";
import { Page, Tabs } from "~/ui/index.ts";
import { Files } from "./Files.tsx";
import { Notes } from "./Notes.tsx";
import { Rules } from "./Rules.tsx";
import { t } from "./text.ts";

const parts = [
  { path: "notes", View: Notes },
  { path: "rules", View: Rules },
  { path: "files", View: Files },
] as const;

export default function Memory() {
  const [, part] = useRoute();
  const { path: shown, View } = parts.find(({ path }) => path === part) ?? parts[0];
  const tabs = parts.map(({ path }) => ({ label: t[path], href: href("memory", path), current: path === shown }));
  const add = useAction((files: File[]) => Promise.all(files.map(upload)), t.uploaded);
  return (
    <Page
      title={t.memory}
      tabs={<Tabs label={t.memory} tabs={tabs} />}
      primary={shown === "files" ? { label: t.upload, icon: Upload, onClick: () => pickFiles(add.run) } : undefined}
    >
      <View />
    </Page>
  );
}
