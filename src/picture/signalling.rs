//! A signalling game with two types and two signals, in its usual layout: chance in the middle, one signal to each side.

use super::scene::{Anchor, LINE_HEIGHT, Pen, Scene, text_width, widest};
use super::tree::{Diagram, Fork};

/// `None` if the tree has another shape.
pub fn scene(diagram: &Diagram) -> Option<Scene> {
    let children = |fork: &Fork| {
        <&[_; 2]>::try_from(&fork.branches[..])
            .ok()
            .map(|pair| pair.each_ref().map(|branch| &diagram.nodes[branch.child]))
    };
    let root = diagram.nodes.first().filter(|root| root.is_chance)?;
    let senders = children(root).filter(|[a, b]| {
        !a.is_chance && !b.is_chance && (a.infoset.is_none() || a.infoset != b.infoset)
    })?;
    let receivers = [children(senders[0])?, children(senders[1])?];
    let is_last = |fork: &&Fork| {
        (1..=6).contains(&fork.branches.len())
            && fork
                .branches
                .iter()
                .all(|reply| diagram.nodes[reply.child].branches.is_empty())
    };
    let sees_signal = |side: usize| {
        receivers[0][side].infoset.is_some()
            && receivers[0][side].infoset == receivers[1][side].infoset
    };
    if !receivers.iter().flatten().all(is_last)
        || !sees_signal(0)
        || !sees_signal(1)
        || receivers[0][0].infoset == receivers[0][1].infoset
    {
        return None;
    }
    let replies = || receivers.iter().flatten().flat_map(|fork| &fork.branches);
    let half_box = |fork: &Fork| Scene::box_of((0.0, 0.0), &fork.text).right;
    let signals = senders
        .iter()
        .flat_map(|sender| &sender.branches)
        .map(|signal| &signal.text);
    let types_width = widest(root.branches.iter().map(|drawn| &drawn.text));
    let arm = (half_box(senders[0]) + widest(signals) + 30.0 + half_box(receivers[0][0]))
        .max(types_width + 30.0);
    let pitch = 2.0 * LINE_HEIGHT;
    let rise = 50.0
        + pitch / 2.0
            * receivers
                .iter()
                .flatten()
                .map(|fork| fork.branches.len())
                .max()? as f64;
    let elbow = arm + half_box(receivers[0][0]) + 30.0;
    let mut scene = Scene::default();
    let end = elbow + widest(replies().map(|reply| &reply.text)) + 10.0;
    for side in [-1.0, 1.0] {
        scene.line([(side * arm, -rise), (side * arm, rise)], Pen::DASHED);
    }
    for (row, up) in [-1.0, 1.0].into_iter().enumerate() {
        let y = up * rise;
        let sender = senders[row];
        scene.line([(0.0, 0.0), (0.0, y)], root.branches[row].pen());
        scene.text((6.0, y / 2.0), &root.branches[row].text, Anchor::Start);
        for (column, (side, outward)) in [(-1.0, Anchor::End), (1.0, Anchor::Start)]
            .into_iter()
            .enumerate()
        {
            let signal = &sender.branches[column];
            let receiver = receivers[row][column];
            scene.line([(0.0, y), (side * arm, y)], signal.pen());
            scene.text(
                (side * (half_box(sender) + 15.0), y - 0.7 * LINE_HEIGHT),
                &signal.text,
                outward,
            );
            // Long beliefs lean inwards, away from the replies.
            let lean = (text_width(&receiver.belief) / 2.0 - half_box(receiver)).max(0.0);
            scene.text(
                (side * (arm - lean), y + up * 1.6 * LINE_HEIGHT),
                &receiver.belief,
                Anchor::Middle,
            );
            for (number, reply) in receiver.branches.iter().enumerate() {
                let level =
                    y + pitch * (number as f64 - (receiver.branches.len() - 1) as f64 / 2.0);
                scene.line(
                    [
                        (side * (arm + half_box(receiver)), y),
                        (side * elbow, level),
                        (side * end, level),
                    ],
                    reply.pen(),
                );
                scene.text(
                    (side * (elbow + 3.0), level - 0.62 * LINE_HEIGHT),
                    &reply.text,
                    outward,
                );
                scene.dot((side * end, level), 2.0, 0.0);
                scene.text(
                    (side * (end + 7.0), level),
                    &diagram.nodes[reply.child].text,
                    outward,
                );
            }
            scene.boxed((side * arm, y), &receiver.text, Pen::PLAIN);
        }
        scene.boxed((0.0, y), &sender.text, Pen::PLAIN);
    }
    scene.boxed(
        (0.0, 0.0),
        &root.text,
        Pen {
            grey: 0.6,
            ..Pen::PLAIN
        },
    );
    Some(scene)
}
