export { createTool, type Tool, type ToolCallContext, type ToolDefinition } from '../../core/create-tool.js';
