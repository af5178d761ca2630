import { useState, useTransition } from "react";
import logo from "~/shell/logo.svg";
import { Button, common, Form, Input } from "~/ui/index.ts";
import { signIn } from "./session.ts";
import { t } from "./text.ts";
import "./session.css";

export function SignIn({ refusal }: { refusal?: string }) {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const [busy, start] = useTransition();
  return (
    <main className="sign-in">
      <div className="stack">
        <img src={logo} alt="" />
        <h1>{t.welcome}</h1>
        {refusal && !busy && (
          <p role="alert" className="notice danger">
            {refusal}
          </p>
        )}
        <div className="card">
          <code>/canvas</code>
          <p className="muted">{t.fromChat}</p>
        </div>
        <p className="or note">{t.or}</p>
        <Form onSubmit={() => start(() => signIn({ name, password }))}>
          <Input
            label={common.name}
            autoComplete="username"
            autoCapitalize="none"
            required
            value={name}
            onChange={setName}
          />
          <Input
            label={t.password}
            type="password"
            autoComplete="current-password"
            required
            value={password}
            onChange={setPassword}
          />
          <Button kind="primary" type="submit" busy={busy}>
            {t.signIn}
          </Button>
        </Form>
      </div>
    </main>
  );
}
