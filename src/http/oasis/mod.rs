//! TeamClaw's OASIS routes, with a bearer.

mod catalogue;
mod progress;
mod topics;

use super::acting::{Acting, Answer, Body, Parameters, Problem, User};
use crate::denial::Granted;
use crate::runs::{Command, Run};
use crate::topics::{Watch, check_question};

super::openapi::routes! {
    topics: create, estimate, list, purge_all, cancel, purge, steer, approve, retry, skip, rerun, follow_up;
    progress: detail, conclusion, stream, transcript;
    catalogue: experts, add_expert, update_expert, remove_expert;
    catalogue: save_workflow, workflows, workflow, remove_workflow, layout, expert_sessions, openclaw_sessions;
}

pub fn routes() -> axum::Router<std::sync::Arc<super::Api>> {
    router()
}

impl Acting {
    async fn watch(&self, id: &str) -> Result<Watch, Problem> {
        Ok(Watch::open(self.services(), &self.origin, id).await?)
    }

    /// The command that puts these words to a run's agents, if the caller may.
    pub(super) async fn steering(&self, run: &Run, text: String) -> Granted<Command> {
        check_question(&text, &self.origin)?;
        if !self.caller.is_operator {
            self.services()
                .store
                .try_read(|reader| run.brief.check_voice(reader, self.services(), &self.origin))
                .await?;
        }
        Ok(Command::Steer(text))
    }
}
