//! A signalling game with two types and two signals, in its usual layout: chance in the middle, one signal to each side.

use super::scene::{Anchor, LINE_HEIGHT, Pen, Scene, text_width, widest};
use super::tree::{Diagram, Fork};

const MOST_REPLIES: usize = 6;
/// The distance between two replies.
const PITCH: f64 = 2.0 * LINE_HEIGHT;

/// `None` if the tree has another shape.
pub fn scene(diagram: &Diagram) -> Option<Scene> {
    let is_finite = diagram.nodes.iter().all(|fork| fork.fan.is_none());
    let game = Signalling::recognise(diagram).filter(|_| is_finite)?;
    let layout = game.layout();
    let mut scene = Scene::default();

    // The receiver's information sets run down the two sides.
    for x in [-layout.arm, layout.arm] {
        scene.line([(x, -layout.rise), (x, layout.rise)], Pen::DASHED);
    }

    // A box is drawn after its lines, whose ends it hides.
    for (row, y) in [-layout.rise, layout.rise].into_iter().enumerate() {
        let drawn = &game.root.branches[row];
        scene.line([(0.0, 0.0), (0.0, y)], drawn.pen());
        scene.text((6.0, y / 2.0), &drawn.text, Anchor::Start);
        for column in 0..2 {
            game.draw_signal(&mut scene, &layout, row, column);
        }
        scene.boxed((0.0, y), &game.senders[row].text, Pen::PLAIN);
    }
    scene.boxed((0.0, 0.0), &game.root.text, Pen::CHANCE);
    Some(scene)
}

struct Signalling<'a> {
    diagram: &'a Diagram,
    root: &'a Fork,
    /// By type.
    senders: [&'a Fork; 2],
    /// By type, by signal.
    receivers: [[&'a Fork; 2]; 2],
}

/// Distances from the middle.
struct Layout {
    /// Up or down to a sender.
    rise: f64,
    /// Sideways to a receiver, to where the replies turn level, and to their ends.
    arm: f64,
    elbow: f64,
    end: f64,
}

impl<'a> Signalling<'a> {
    fn recognise(diagram: &'a Diagram) -> Option<Signalling<'a>> {
        // Chance draws one of two types, which the sender knows.
        let root = diagram.nodes.first().filter(|root| root.is_chance)?;
        let senders @ [first, second] = two_children(diagram, root)?;
        if first.is_chance || second.is_chance || is_one_set(first, second) {
            return None;
        }

        // The receiver sees the signal and not the type.
        let upper = two_children(diagram, first)?;
        let lower = two_children(diagram, second)?;
        if !is_one_set(upper[0], lower[0])
            || !is_one_set(upper[1], lower[1])
            || is_one_set(upper[0], upper[1])
        {
            return None;
        }

        // The reply ends the game.
        for receiver in upper.iter().chain(&lower) {
            let replies = &receiver.branches;
            let goes_on = replies
                .iter()
                .any(|reply| !diagram.nodes[reply.child].branches.is_empty());
            if goes_on || !(1..=MOST_REPLIES).contains(&replies.len()) {
                return None;
            }
        }
        Some(Signalling {
            diagram,
            root,
            senders,
            receivers: [upper, lower],
        })
    }

    fn layout(&self) -> Layout {
        let receivers = self.receivers.as_flattened();
        let signals = self.senders.iter().flat_map(|sender| &sender.branches);
        let replies = receivers.iter().flat_map(|receiver| &receiver.branches);
        let types_width = widest(self.root.branches.iter().map(|drawn| &drawn.text));
        let signals_width = widest(signals.map(|signal| &signal.text));
        let replies_width = widest(replies.map(|reply| &reply.text));
        let most_replies = receivers
            .iter()
            .map(|receiver| receiver.branches.len())
            .max();

        let arm = self.senders[0].half_width() + signals_width + 30.0 + receivers[0].half_width();
        let arm = arm.max(types_width + 30.0);
        let elbow = arm + receivers[0].half_width() + 30.0;
        Layout {
            rise: 50.0 + PITCH / 2.0 * most_replies.unwrap_or(0) as f64,
            arm,
            elbow,
            end: elbow + replies_width + 10.0,
        }
    }

    /// One type's signal, and all that follows it.
    fn draw_signal(&self, scene: &mut Scene, layout: &Layout, row: usize, column: usize) {
        let Layout {
            rise,
            arm,
            elbow,
            end,
        } = *layout;
        let down = [-1.0, 1.0][row];
        let side = [-1.0, 1.0][column];
        let outward = [Anchor::End, Anchor::Start][column];
        let y = down * rise;
        let sender = self.senders[row];
        let receiver = self.receivers[row][column];

        let signal = &sender.branches[column];
        let beside_sender = side * (sender.half_width() + 15.0);
        scene.line([(0.0, y), (side * arm, y)], signal.pen());
        scene.text(
            (beside_sender, y - 0.7 * LINE_HEIGHT),
            &signal.text,
            outward,
        );

        // Long beliefs lean inwards, away from the replies.
        let lean = (text_width(&receiver.belief) / 2.0 - receiver.half_width()).max(0.0);
        let at = (side * (arm - lean), y + down * 1.6 * LINE_HEIGHT);
        scene.text(at, &receiver.belief, Anchor::Middle);

        let start = (side * (arm + receiver.half_width()), y);
        let middle = (receiver.branches.len() - 1) as f64 / 2.0;
        for (number, reply) in receiver.branches.iter().enumerate() {
            let level = y + PITCH * (number as f64 - middle);
            let leaf = (side * end, level);
            scene.line([start, (side * elbow, level), leaf], reply.pen());
            let above = (side * (elbow + 3.0), level - 0.62 * LINE_HEIGHT);
            scene.text(above, &reply.text, outward);
            scene.dot(leaf, 2.0, 0.0);
            let payoffs = &self.diagram.nodes[reply.child].text;
            scene.text((side * (end + 7.0), level), payoffs, outward);
        }
        scene.boxed((side * arm, y), &receiver.text, Pen::PLAIN);
    }
}

fn two_children<'a>(diagram: &'a Diagram, fork: &Fork) -> Option<[&'a Fork; 2]> {
    match &fork.branches[..] {
        [first, second] => Some([&diagram.nodes[first.child], &diagram.nodes[second.child]]),
        _ => None,
    }
}

fn is_one_set(a: &Fork, b: &Fork) -> bool {
    a.infoset.is_some() && a.infoset == b.infoset
}
