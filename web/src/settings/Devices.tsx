import { LogOut, Monitor, QrCode, Smartphone } from "lucide-react";
import { useState } from "react";
import { answer, api, type Schema } from "~/api/client.ts";
import { refresh, useAction, useGet } from "~/api/query.ts";
import { relative } from "~/format.ts";
import { Badge, Button, IconButton, Input, List, Row, Section, Sheet } from "~/ui/index.ts";
import { t, ways } from "./text.ts";

export function Devices() {
  const devices = useGet("/api/sign-ins");
  const [link, setLink] = useState<Schema["SignInLink"]>();
  const invite = useAction(async () => setLink(await answer(api.POST("/api/sign-in/link"))));
  const end = useAction((id: string) => api.DELETE("/api/sign-ins/{id}", { params: { path: { id } } }));
  function close() {
    setLink(undefined);
    void refresh("/api/sign-ins");
  }
  const add = (
    <Button small icon={QrCode} busy={invite.busy} onClick={() => invite.run()}>
      {t.another}
    </Button>
  );
  return (
    <Section title={t.devices} action={add}>
      <List>
        {devices.map(({ id, device, way, created_at, is_current }) => {
          const name = device ?? t.unknownDevice;
          return (
            <Row
              key={id}
              lead={/iPhone|Android/.test(name) ? <Smartphone /> : <Monitor />}
              title={name}
              detail={`${ways[way]} · ${relative(created_at)}`}
              trail={
                is_current ? (
                  <Badge tone="accent">{t.thisDevice}</Badge>
                ) : (
                  <IconButton label={t.signOutOf(name)} icon={LogOut} onClick={() => end.run(id)} />
                )
              }
            />
          );
        })}
      </List>
      {link && (
        <Sheet title={t.another} onClose={close}>
          <img
            className="picture"
            width={240}
            src={`data:image/svg+xml,${encodeURIComponent(link.qr_svg)}`}
            alt={t.qr}
          />
          <p className="muted">{t.scan(link.minutes)}</p>
          {!link.is_public && <p className="notice">{t.local}</p>}
          <Input label={t.link} readOnly value={link.url} onFocus={(event) => event.target.select()} />
        </Sheet>
      )}
    </Section>
  );
}
