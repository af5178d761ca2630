//! Reads the words out of an inbound rich message, whatever kinds of block it has.

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum RichNode {
    Text(String),
    Sequence(Vec<RichNode>),
    Block(Box<Block>),
    Other(IgnoredAny),
}

#[derive(Deserialize)]
pub struct Block {
    summary: Option<RichNode>,
    #[serde(alias = "expression", alias = "alternative_text")]
    text: Option<RichNode>,
    url: Option<String>,
    #[serde(default, alias = "items")]
    blocks: Vec<RichNode>,
    #[serde(default)]
    cells: Vec<RichNode>,
    caption: Option<RichNode>,
}

impl RichNode {
    pub fn flatten(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Sequence(runs) => runs.iter().map(Self::flatten).collect(),
            Self::Block(block) => block.flatten(),
            Self::Other(_) => String::new(),
        }
    }

    fn flatten_row(&self) -> String {
        match self {
            Self::Sequence(cells) => cells.iter().map(Self::flatten).collect::<Vec<_>>().join(" | "),
            cell => cell.flatten(),
        }
    }
}

impl Block {
    fn flatten(&self) -> String {
        let lines = (self.summary.iter().chain(&self.text).chain(&self.blocks).map(RichNode::flatten))
            .chain(self.cells.iter().map(RichNode::flatten_row))
            .chain(self.caption.iter().map(RichNode::flatten));
        let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        match &self.url {
            Some(url) if *url != text => format!("{text} ({url})"),
            _ => text,
        }
    }
}
