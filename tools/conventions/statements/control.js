// Branches and loops. `writeSome` fills them with other statements.

function branch(body, writeArm) {
  const [then, after] = [body.fresh("then"), body.fresh("after")];
  body.emit(`br ${body.typed("i1")}, label %${then}, label %${after}`);
  body.startBlock(then);
  body.nested(() => writeArm(after));
  body.startBlock(after);
}

function ifThen(body, writeSome) {
  branch(body, (after) => {
    writeSome();
    body.emit(`br label %${after}`);
  });
}

function deadEnd(body, writeSome) {
  branch(body, () => {
    writeSome();
    if (body.random.chance(0.5)) body.intrinsic("void", "trap");
    body.emit("unreachable");
  });
}

function countedLoop(body, writeSome) {
  const limit = body.value("i32");
  const [head, latch, after] = ["head", "latch", "after"].map((stem) => body.fresh(stem));
  const from = body.block;
  body.emit(`br label %${head}`);
  body.startBlock(head);
  const count = body.define("i32", `phi i32 [ 0, %${from} ], [ %${latch}.next, %${latch} ]`);
  body.nested(writeSome);
  body.emit(`br label %${latch}`);
  body.startBlock(latch);
  body.emit(`%${latch}.next = add i32 ${count}, 1`);
  body.emit(`br i1 ${body.define("i1", `icmp slt i32 ${count}, ${limit}`)}, label %${head}, label %${after}`);
  body.startBlock(after);
}

export function endlessLoop(body, writeSome) {
  const head = body.fresh("forever");
  body.emit(`br label %${head}`);
  body.startBlock(head);
  body.nested(writeSome);
  body.emit(`br label %${head}`);
}

const isShallow = ({ depth }) => depth < 2;

export const CONTROL = [
  { weight: 4, write: ifThen, suits: isShallow },
  { weight: 1.5, write: deadEnd, suits: isShallow },
  { weight: 2, write: countedLoop, suits: isShallow },
  { weight: 0.3, write: (body, writeSome) => branch(body, () => endlessLoop(body, writeSome)), suits: isShallow },
];
