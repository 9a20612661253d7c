<script setup lang="ts">
import 'toolbay/elements';
import 'toolbay/elements/vue';
import { createLocalStore } from 'toolbay/elements/local-store';
import { ref } from 'vue';

const store = createLocalStore({ key: null, tools: [{ name: 'draw' }, { name: 'erase' }] });
const count = ref(0);

defineExpose({ store, count });
</script>

<template>
  <output>{{ count }} in the app</output>
  <tools-panel
    :store="store"
    :strings="{ search: 'Find' }"
    @tools-change="count = $event.detail.enabled"
    @tool-toggle="$event.detail.tool.name === 'draw' && $event.preventDefault()"
  />
  <template v-if="count < 0">
    <!-- @vue-expect-error `open` is a boolean -->
    <tools-popover :open="'yes'" />
    <!-- @vue-expect-error the event has no such field -->
    <tools-panel @mode-change="$event.detail.tool" />
  </template>
</template>
