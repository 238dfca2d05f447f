/** What a skill imports from "@localant/skill-sdk". */
import type { ZodType, ZodTypeDef } from "zod";

export { z } from "zod";

export type RiskLevel = 0 | 1 | 2 | 3 | 4;

export interface SkillContext {
  /** Undefined unless the manifest names it and the vault has it. */
  getSecret(name: string): Promise<string | undefined>;
  /** The skill's own folder, which lasts between runs. */
  workspaceDir: string;
  log(message: string, extra?: unknown): void;
}

export interface SkillToolDefinition<Input = unknown, Output = unknown> {
  description?: string;
  riskLevel?: RiskLevel;
  inputSchema: ZodType<Input, ZodTypeDef, unknown>;
  handler(input: Input, context: SkillContext): Output | Promise<Output>;
}

export interface SkillDefinition<Inputs = Record<string, unknown>> {
  name: string;
  displayName?: string;
  description?: string;
  version?: string;
  tools: { [Name in keyof Inputs]: SkillToolDefinition<Inputs[Name]> };
}

export const defineSkill = <Inputs>(skill: SkillDefinition<Inputs>): SkillDefinition<Inputs> =>
  skill;

export const describeTool = ({ riskLevel = 0 }: SkillToolDefinition): { riskLevel: RiskLevel } => ({
  riskLevel,
});
