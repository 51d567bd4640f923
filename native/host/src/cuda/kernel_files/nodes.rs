//! Which of the nodes `/dev/nvidiaN` this process may open.

use super::doubt::FileDoubt;
use crate::system::{Access, NVIDIA_MAJOR, Node, Tree};

const CONTROL_MINOR: u32 = 255;

/// The N of the cards' nodes. A node that only its mode forbids is in neither list: like a missing
/// one, the driver may yet put it right.
#[derive(Default)]
pub(super) struct CardNodes {
    /// Those that this process may open. There is at least one.
    pub(super) granted: Vec<u32>,
    /// Those that a control group forbids, as a scheduler does for the cards of other jobs.
    pub(super) barred: Vec<u32>,
}

impl CardNodes {
    /// Fails unless the process may open a card's node, and the two nodes that all cards share.
    pub(super) fn read(tree: &Tree) -> Result<Self, FileDoubt> {
        // A simulated machine has plain files for nodes.
        let has_numbers =
            |node: &Node, numbers| node.numbers.map_or(!tree.is_host(), |own| own == numbers);
        let uvm_major = tree.major_of("nvidia-uvm").ok_or(FileDoubt::Nodes)?;
        for (path, numbers) in
            [("/dev/nvidiactl", (NVIDIA_MAJOR, CONTROL_MINOR)), ("/dev/nvidia-uvm", (uvm_major, 0))]
        {
            let node = tree.node(path).ok_or(FileDoubt::Nodes)?;
            if !has_numbers(&node, numbers) || node.access(true) != Access::Granted {
                return Err(FileDoubt::Nodes);
            }
        }
        let mut nodes = Self::default();
        for (minor, node) in tree.card_nodes() {
            let is_true = has_numbers(&node, (NVIDIA_MAJOR, minor));
            match node.access(true) {
                Access::Granted if is_true => nodes.granted.push(minor),
                Access::NotPermitted if is_true => nodes.barred.push(minor),
                Access::Denied => {}
                _ => return Err(FileDoubt::Nodes),
            }
        }
        if nodes.granted.is_empty() { Err(FileDoubt::Nodes) } else { Ok(nodes) }
    }

    /// Whether these are just the nodes of so many cards, which the module numbers from 0.
    pub(super) fn are_one_each(&self, cards: usize) -> bool {
        self.barred.is_empty()
            && self.granted.len() == cards
            && self.granted.iter().all(|&minor| (minor as usize) < cards)
    }
}
