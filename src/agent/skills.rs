//! Skills: folders with a `SKILL.md`, whose instructions an agent loads when it needs them.

use std::path::PathBuf;

use serde::Deserialize;

use super::workspace::Workspace;

pub const FOLDER: &str = "skills/";
const LARGEST_SKILL: u64 = 128 << 10;
const MOST_SKILLS: usize = 500;

pub struct Skill {
    pub name: String,
    pub description: String,
    pub instructions: String,
    /// It is in the operator's own folder. Any other may have been written by an agent, and needs their yes.
    pub is_installed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct FrontMatter {
    description: String,
    disable_model_invocation: bool,
}

/// The operator's folder of skills.
pub struct Skills(pub PathBuf);

impl Skills {
    /// The names of the folders, which cost no reading. An installed skill outranks a workspace's of the same name.
    pub fn names(&self, workspace: Option<&Workspace>) -> Vec<String> {
        let installed = Workspace::at(&self.0).and_then(|folder| folder.names(""));
        let all = installed.into_iter().chain(workspace.and_then(|workspace| workspace.names(FOLDER).ok())).flatten();
        let mut names: Vec<String> =
            all.filter_map(|name| Some(name.strip_suffix('/')?.to_owned())).take(MOST_SKILLS).collect();
        names.sort();
        names.dedup();
        names
    }

    pub fn all(&self, workspace: Option<&Workspace>) -> Vec<Skill> {
        self.names(workspace).into_iter().filter_map(|name| self.read(workspace, name)).collect()
    }

    pub fn load(&self, workspace: Option<&Workspace>, name: &str) -> Option<Skill> {
        self.read(workspace, self.names(workspace).into_iter().find(|known| known.eq_ignore_ascii_case(name.trim()))?)
    }

    fn read(&self, workspace: Option<&Workspace>, name: String) -> Option<Skill> {
        let read = |root: &Workspace, folder: String| {
            let file = root.names(&folder).ok()?.into_iter().find(|file| file.eq_ignore_ascii_case("SKILL.md"))?;
            Some((root.read_end(&format!("{folder}/{file}"), LARGEST_SKILL, false).ok()?, root.path().join(folder)))
        };
        let installed = Workspace::at(&self.0).ok().and_then(|root| read(&root, name.clone()));
        let (is_installed, (text, folder)) =
            (installed.is_some(), installed.or_else(|| read(workspace?, format!("{FOLDER}{name}")))?);
        let (front, body) = split(&text);
        let instructions = body.trim().replace("{baseDir}", &folder.display().to_string());
        (!front.disable_model_invocation).then_some(Skill {
            name,
            description: front.description,
            instructions,
            is_installed,
        })
    }
}

/// Skills in the wild have front matter that is not YAML, so that is then read a line at a time.
fn split(text: &str) -> (FrontMatter, &str) {
    let Some((front, rest)) = crate::text::front_matter(text) else {
        return (FrontMatter::default(), text);
    };
    let rest = rest.trim_start_matches('-');
    let value = |key: &str| {
        let mut pairs = front.lines().filter_map(|line| line.split_once(':'));
        pairs
            .find(|(name, _)| name.trim().eq_ignore_ascii_case(key))
            .map(|(_, value)| value.trim().to_owned())
            .unwrap_or_default()
    };
    let by_line = || FrontMatter {
        description: value("description"),
        disable_model_invocation: value("disable-model-invocation").eq_ignore_ascii_case("true"),
    };
    (
        serde_yaml::from_str(front)
            .ok()
            .filter(|front: &FrontMatter| !front.description.is_empty())
            .unwrap_or_else(by_line),
        rest,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_front_matter() {
        crate::fuzz::fuzz(
            &[
                "---\ndescription: >\n  Does this\ndisable-model-invocation: true\n---\nBody",
                "---\ndescription: a: b\n----\n正文",
            ],
            |text| {
                let (front, body) = split(text);
                assert!(text.ends_with(body));
                !front.description.is_empty()
            },
        );
    }
}
