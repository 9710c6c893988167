import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { takeTokenFromLink } from './api/client.ts';
import { queries } from './api/queries.ts';
import { App } from './frame/app.tsx';
import { applyTheme } from './frame/theme.tsx';
import './styles/base.css';
import './styles/parts.css';
import './styles/lanes.css';
import './styles/run.css';
import './styles/review.css';
import './styles/loops.css';
import './styles/insights.css';

takeTokenFromLink();
window.addEventListener('hashchange', () => {
  if (takeTokenFromLink()) location.reload();
});
applyTheme();
createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    {/* Routes are in the fragment, so that the page works under any path of a proxy. */}
    <Router hook={useHashLocation}>
      <App />
    </Router>
  </QueryClientProvider>,
);
