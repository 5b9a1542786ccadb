// Stops llc at the passes of its pipeline, on a module that has a little of everything.
import { spawnSync } from "node:child_process";

export const MODULE = `
@shared = internal addrspace(3) global [64 x i32] poison

define i32 @callee(i32 %x, ptr addrspace(5) %slot) noinline {
  %own = alloca [4 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %own, i32 1
  store volatile i32 %x, ptr addrspace(5) %at
  call void asm sideeffect "", "~{s34},~{s48},~{v40}"()
  %y = load volatile i32, ptr addrspace(5) %at
  %z = load i32, ptr addrspace(5) %slot
  %sum = add i32 %y, %z
  ret i32 %sum
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %slot = alloca i32, addrspace(5)
  store i32 100, ptr addrspace(5) %slot
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i32], ptr addrspace(3) @shared, i32 0, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %more, %latch ]
  %isOdd = trunc i32 %i to i1
  br i1 %isOdd, label %odd, label %latch
odd:
  %cell = getelementptr [64 x i32], ptr addrspace(3) @shared, i32 0, i32 %i
  %value = load i32, ptr addrspace(3) %cell
  br label %latch
latch:
  %step = phi i32 [ %value, %odd ], [ 0, %loop ]
  %more = add i32 %total, %step
  %next = add i32 %i, 1
  %done = icmp ugt i32 %next, %id
  br i1 %done, label %exit, label %loop
exit:
  %result = call i32 @callee(i32 %more, ptr addrspace(5) %slot)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %old = atomicrmw add ptr addrspace(1) %to, i32 %result syncscope("agent") seq_cst
  ret void
}
`;

/** Each work-item adds 100 to the odd numbers up to its id. */
export const LAUNCH = {
  kernel: "k",
  groupSize: 6,
  args: [{ buffer: { dtype: "i32", count: 6, fill: 0 }, expect: [100, 101, 101, 104, 104, 109] }],
};

const llc = (flags) => spawnSync("llc-22", [...flags, "-o", "-"], { input: MODULE, encoding: "utf8" });

/** Every pass of the pipeline, with the number of its instance, as -stop-after takes it. */
export function passesUnder(flags) {
  const names = /Pass Arguments:(.*)/
    .exec(llc([...flags, "-debug-pass=Arguments"]).stderr)[1]
    .split(" -")
    .slice(1);
  return names.map((name, index) => `${name.trim()},${names.slice(0, index).filter((other) => other === name).length}`);
}

/** Absent for an analysis, at which llc cannot stop. */
export function mirAt(stop, flags) {
  const { status, stdout } = llc([...flags, stop]);
  return status === 0 && stdout.startsWith("---") ? stdout : undefined;
}
