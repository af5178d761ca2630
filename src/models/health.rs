//! A model's health, as real traffic and probes show it. It does no I/O.

use serde::Serialize;
use utoipa::ToSchema;

const FAILURES_TO_FAIL: u32 = 2;
const SUCCESSES_TO_RECOVER: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ModelStatus)]
pub enum Status {
    #[default]
    Unknown,
    Healthy,
    Degraded,
    Failed,
}

#[derive(Clone, Copy, Default)]
pub struct Health {
    pub status: Status,
    /// In a row.
    pub failures: u32,
    successes: u32,
}

impl Health {
    pub fn succeed(&mut self) {
        (self.failures, self.successes) = (0, self.successes.saturating_add(1));
        if self.status == Status::Unknown || self.successes >= SUCCESSES_TO_RECOVER {
            self.status = Status::Healthy;
        }
    }

    pub fn fail(&mut self) {
        (self.failures, self.successes) = (self.failures.saturating_add(1), 0);
        let has_failed = self.status == Status::Failed || self.failures >= FAILURES_TO_FAIL;
        self.status = if has_failed { Status::Failed } else { Status::Degraded };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_three_successes_in_a_row_undo_a_failure(results in "[xo]{1,40}") {
            let mut health = Health::default();
            results.chars().for_each(|result| if result == 'o' { health.succeed() } else { health.fail() });
            let since_recovery = results.rsplit("ooo").next().unwrap();
            let expected = match since_recovery {
                recent if recent.contains("xx") => Status::Failed,
                recent if recent.contains('x') => Status::Degraded,
                _ => Status::Healthy,
            };
            prop_assert_eq!(health.status, expected);
        }
    }
}
