import { badInput } from "../errors.js";
import { TARGETS, targetNamed } from "../targets.js";

export interface TargetId {
  readonly processor: string;
  /** "+" or "-" for each feature that is named. */
  readonly features: ReadonlyMap<string, string>;
}

function splitTargetId(targetId: string): TargetId {
  const [processor, ...features] = targetId.split(":");
  return { processor, features: new Map(features.map((feature) => [feature.slice(0, -1), feature.slice(-1)])) };
}

/** A target as a user types it, with or without a triple before it. One that is not supported is refused. */
export function parseTargetId(text: string): TargetId {
  const targetId = text
    .trim()
    .toLowerCase()
    .replace(/^.*amdg(?:cn|pu).*-(?=gfx)/, "");
  targetNamed(targetId);
  const unknown = targetId
    .split(":")
    .slice(1)
    .find((feature) => !/^(xnack|sramecc)[+-]$/.test(feature));
  if (unknown !== undefined) {
    throw badInput(`target ${text} has the feature "${unknown}"; features are xnack+, xnack-, sramecc+ and sramecc-`);
  }
  return splitTargetId(targetId);
}

export function isSupported(targetId: string): boolean {
  const { processor } = splitTargetId(targetId);
  return TARGETS.some(({ name }) => name === processor);
}

/** Code for the processor itself beats generic code, whatever their features. */
const OWN_PROCESSOR_FIT = 8;

/** How well code built for `targetId` serves `wanted`: more is better, and undefined is not at all. */
export function targetFit(targetId: string, wanted: TargetId): number | undefined {
  const { processor, features } = splitTargetId(targetId);
  const isOwn = processor === wanted.processor;
  if (!isOwn && processor !== targetNamed(wanted.processor).genericTarget) return undefined;
  let fit = isOwn ? OWN_PROCESSOR_FIT : 0;
  for (const [feature, setting] of features) {
    const wantedSetting = wanted.features.get(feature);
    if (wantedSetting !== undefined && wantedSetting !== setting) return undefined;
    fit += wantedSetting === undefined ? -1 : 1;
  }
  return fit;
}
