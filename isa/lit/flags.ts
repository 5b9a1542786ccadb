// llc's flags, and which of them a RUN line may give.

export interface Flag {
  /** Without dashes. `-O2` is "O" with the value "2". */
  readonly name: string;
  readonly value?: string;
}

/** Flags whose value tests often write as a word of its own. */
const TAKES_NEXT_WORD =
  /^(?:o|x|mtriple|march|mcpu|mattr|run-pass|passes|(?:start|stop)-(?:before|after)|global-isel-abort|(?:\w+-)?regalloc|amdhsa-code-object-version|stress-regalloc|frame-pointer)$/;

export function flagsIn(words: readonly string[]): Flag[] {
  const flags: Flag[] = [];
  for (let index = 0; index < words.length; index++) {
    const [, name, value] = /^-(O)(\d)$/.exec(words[index]) ?? /^--?(\w[^=]*)(?:=(.*))?$/s.exec(words[index]) ?? [];
    if (name) flags.push({ name, value: value ?? (TAKES_NEXT_WORD.test(name) ? words[++index] : undefined) });
  }
  return flags;
}

export const flagText = ({ name, value }: Flag): string => (value === undefined ? `-${name}` : `-${name}=${value}`);

export const flagValue = (flags: readonly Flag[], name: string): string | undefined =>
  flags.findLast((flag) => flag.name === name)?.value;

/** Whether a flag turns something on or off, if it is there at all. */
export function switchValue(flags: readonly Flag[], name: string): boolean | undefined {
  const flag = flags.findLast((each) => each.name === name);
  return flag && !/^(0|false)$/i.test(flag.value ?? "");
}

/** Those of `-mattr`, and the two that have flags of their own after LLVM 22. */
export function featuresIn(flags: readonly Flag[]): string[] {
  const listed = flags.flatMap(({ name, value }) => (name === "mattr" && value ? value.split(",") : []));
  const switched = ["sramecc", "xnack"].flatMap((feature) => {
    const isOn = switchValue(flags, `amdgpu-${feature}`);
    return isOn === undefined ? [] : `${isOn ? "+" : "-"}${feature}`;
  });
  return [...listed, ...switched];
}

/** The families of flags that change the code. One that is not here is never passed on, whatever a later LLVM adds. */
const CHANGES_CODE = new RegExp(
  `^(?:${[
    "O$",
    "amd(?:gpu|gcn|hsa)",
    "global-isel|new-reg-bank-select|regbankselect-|fast-isel|combiner-",
    "(?:enable|disable|no)-",
    "(?:[sv]gpr-|wwm-)?regalloc$|stress-|greedy-|split-spill-mode|optimize-regalloc|early-live-intervals|join-",
    "misched|pre-RA-sched|post-RA-scheduler|break-anti-dependencies|sched",
    "denormal-fp-math|fp-contract|frame-pointer|relocation-model|code-model|trap-unreachable|tailcallopt",
    "function-sections|data-sections|align-|machine-sink-|sink-insts-|tail-dup-|tail-merge-|structurizecfg-",
    "mem-intrinsic-expand-size|expand-(?:div-rem|fp-convert)-bits|expand-variadics-override|use-gpu-divergence-analysis",
  ].join("|")})`,
);
/** Members of those families that report, read or write something instead, or that cut the pipeline short. */
const DOES_OTHER_WORK =
  /(?:^|-)(?:print|dump|dot|view|file|filename|path|dir|output|stats|remarks|verify|debug|trace|plugin|new-pm|splitting)(?:-|$)/;
/** No path, response file or substitution of lit's fits this. */
const PLAIN_VALUE = /^[\w+,.-]*$/;

export const hasPlainValue = ({ value = "" }: Flag): boolean => PLAIN_VALUE.test(value);

/** A RUN line is text from a file, so it gets no say in what llc reads, writes or loads. */
export const onlyChangesCode = (flag: Flag): boolean =>
  CHANGES_CODE.test(flag.name) && !DOES_OTHER_WORK.test(flag.name) && hasPlainValue(flag);
