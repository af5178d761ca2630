import { LogOut } from "lucide-react";
import { api, token } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { dollars } from "~/format.ts";
import { setPreference } from "~/preferences.ts";
import { useSignal } from "~/signal.ts";
import { language } from "~/text.ts";
import { theme } from "~/theme.ts";
import { Avatar, Badge, Button, List, Page, Row, Section, Segments } from "~/ui/index.ts";
import { Devices } from "./Devices.tsx";
import { Tunnel } from "./Tunnel.tsx";
import { t, themes } from "./text.ts";

function speak(chosen: string) {
  setPreference("language", chosen);
  location.reload();
}

export default function Settings() {
  const { name, is_operator, today, version } = useGet("/api/me");
  const signOut = useAction(async () => {
    await api.DELETE("/api/sign-ins/{id}", { params: { path: { id: "current" } } });
    token.set(null);
  });
  return (
    <Page title={t.settings}>
      <List>
        <Row
          lead={<Avatar name={name} size="large" />}
          title={name}
          detail={t.spent(dollars(today.cost))}
          trail={is_operator && <Badge>{t.operator}</Badge>}
        />
      </List>
      <Section title={t.theme}>
        <Segments<string> label={t.theme} options={themes} value={useSignal(theme)} onChange={theme.set} />
      </Section>
      <Section title={t.language}>
        <Segments label={t.language} options={{ en: "English", zh: "中文" }} value={language} onChange={speak} />
      </Section>
      <Devices />
      {is_operator && <Tunnel />}
      <div className="actions">
        <Button icon={LogOut} busy={signOut.busy} onClick={() => signOut.run()}>
          {t.signOut}
        </Button>
      </div>
      <p className="note">Caravan {version}</p>
    </Page>
  );
}
