import { FileText, FolderOpen } from "lucide-react";
import { useState } from "react";
import { type Got, useGet } from "~/api/query.ts";
import { FileSheet } from "~/files/FileSheet.tsx";
import { nameOf } from "~/files/files.ts";
import { facts, relative, size } from "~/format.ts";
import { Empty, List, Row } from "~/ui/index.ts";
import { t } from "./text.ts";

export function Files() {
  const files = useGet("/api/files").filter((file) => !file.is_note);
  return files.length ? (
    <FileList files={files} />
  ) : (
    <Empty icon={FolderOpen} title={t.noFiles}>
      {t.noFilesHelp}
    </Empty>
  );
}

export function FileList({ files }: { files: Got<"/api/files"> }) {
  const [opened, setOpened] = useState<string>();
  return (
    <>
      <List>
        {files.map(({ path, bytes, modified }) => (
          <Row
            key={path}
            lead={<FileText />}
            title={nameOf(path)}
            detail={facts(path.split("/").slice(0, -1).join("/"), size(bytes), modified && relative(modified))}
            onClick={() => setOpened(path)}
          />
        ))}
      </List>
      {opened && <FileSheet path={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
