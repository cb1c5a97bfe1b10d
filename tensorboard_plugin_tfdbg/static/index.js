var e={352(e,t,n){n.d(t,{X:()=>qt});let i=[`path`,`trace`,`execution`],r=[`run`,`finding`,`ref`,`view`],s=`p.tfdbg.`,o=150,a;function l(){return function(e){let t=new URLSearchParams(e.replace(/^#/,``).replaceAll(`+`,`%2B`)),[n,o,a,l]=r.map(e=>t.get(s+e)??void 0);return{run:n,finding:o,ref:a,view:i.find(e=>e===l)}}(parent.location.hash)}function d(e){clearTimeout(a),a=setTimeout(()=>{a=void 0;let t=new URL(parent.location.href);t.hash=function(e,t){let n=e.replace(/^#/,``).split(`&`).filter(e=>!e.startsWith(s)),i=r.flatMap(e=>{let n=t[e];return n===void 0?[]:`${s}${e}=${encodeURIComponent(n)}`});return`#${[...n,...i].join(`&`)}`}(t.hash,e),parent.location.replace(t)},o)}let c=window.frameElement;function h(){return!document.hidden&&c?.style.visibility!==`hidden`}var u=/*#__PURE__*/n(472),f=n(618),p=n(777),g=/*#__PURE__*/n(763),m=/*#__PURE__*/n(324),b=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let w=(0,g.q)(Symbol(`store`));class x extends f.WF{connectedCallback(){super.connectedCallback(),this.unsubscribe=this.store.subscribe(()=>this.requestUpdate())}disconnectedCallback(){super.disconnectedCallback(),this.unsubscribe?.()}}b([(0,m.F)({context:w})],x.prototype,`store`,void 0);var v=/*#__PURE__*/n(165),y=n(299);let $=f.AH`
  :host,
  * {
    box-sizing: border-box;
  }
  * {
    scrollbar-width: thin;
    scrollbar-color: var(--finite) transparent;
  }
  h1,
  h2,
  h3,
  p,
  ul,
  ol,
  pre {
    margin: 0;
    padding: 0;
    font: inherit;
  }
  ul,
  ol {
    list-style: none;
  }
  button {
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    text-align: left;
  }
  button,
  summary {
    cursor: pointer;
  }
  :focus-visible {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  code,
  .mono {
    font-family: var(--mono);
    font-size: 0.92em;
  }
  p code,
  li > code {
    padding: 1px 4px;
    border-radius: 4px;
    background: color-mix(in srgb, var(--muted) 12%, transparent);
  }
  strong {
    font-weight: 500;
  }
  .muted {
    color: var(--muted);
  }
  .icon {
    flex: none;
    width: 16px;
    height: 16px;
    fill: currentcolor;
  }

  /* Right-to-left overflow cuts the start of a name and keeps its telling end. */
  .tail {
    min-width: 0;
    overflow: hidden;
    direction: rtl;
    text-align: left;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .clip {
    min-width: 0;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .label {
    color: var(--muted);
    font-size: 11px;
    font-weight: 500;
    letter-spacing: 0.05em;
    text-transform: uppercase;
  }
  .tag {
    flex: none;
    padding: 0 6px;
    border: 1px solid var(--border);
    border-radius: 9px;
    color: var(--muted);
    font-size: 11px;
    line-height: 16px;
    white-space: nowrap;
  }
  .icon-button {
    display: grid;
    flex: none;
    place-items: center;
    width: 26px;
    height: 26px;
    border-radius: 5px;
  }
  .icon-button:hover {
    background: var(--hover);
  }
  .icon-button[aria-disabled='true'] {
    background: none;
    opacity: 0.35;
    cursor: default;
  }
`,_=f.AH`
  :host {
    display: flex;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
    overflow: hidden;
    border: 1px solid var(--border);
    border-radius: 8px;
    background: var(--surface);
    container-type: inline-size;
  }
  header {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    height: 34px;
    padding: 0 12px;
    border-bottom: 1px solid var(--border);
    white-space: nowrap;
  }
  h2 {
    font-weight: 500;
  }
  .body {
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  .message {
    margin: auto;
    padding: 16px 24px;
    max-width: 480px;
    color: var(--muted);
    text-align: center;
    overflow-wrap: anywhere;
  }
`,k=f.AH`
  .row {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 100%;
    min-height: 28px;
    padding: 0 12px;
  }
  button.row:hover,
  .row[role='option']:hover,
  summary.row:hover {
    background: var(--hover);
  }
  .row.row:is([aria-current='true'], [aria-selected='true']) {
    background: var(--selected);
    box-shadow: inset 3px 0 var(--accent);
  }
  summary.row {
    gap: 4px;
    padding-left: 8px;
    color: var(--muted);
  }
  summary::-webkit-details-marker {
    display: none;
  }
  details[open] > summary .icon {
    rotate: 90deg;
  }
`;function R(e){return(0,f.qy)`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${e}></path></svg>`}function q(e,t,n){return(0,f.qy)`<button class="icon-button" aria-label=${t} title=${t} aria-disabled=${!n} @click=${n}>
    ${R(e)}
  </button>`}let P=new Intl.NumberFormat(`en-US`),O=new Intl.NumberFormat(`en-US`,{notation:`compact`}),T=new Intl.DateTimeFormat(void 0,{dateStyle:`medium`,timeStyle:`medium`}),M={execution:`execution`,trace:`graph trace`},z={execution:`Executions`,trace:`Graph traces`};function j(e){return P.format(e)}function S(e){return e<1e4?P.format(e):O.format(e)}function A(e,t){return`${j(e)} ${t}${e===1?``:`s`}`}function E(e){return e.state===`reading`?` so far`:``}function N(e){return e.split(/[/\\]/).at(-1)??e}function D({file:e,line:t}){if(e!==null)return t===null?N(e):`${N(e)}:${t}`}function C({op_type:e}){return e??`Unknown op`}function F({op_type:e,op_name:t}){return t?.toLowerCase()===e?.toLowerCase()?``:t??``}function I(e){return e.op_type===null&&e.phase===`input`?`Input`:C(e)}function H(e){return e.is_call?`function call`:e.kind===`execution`?`eager op`:F(e)}function L(e,t){return t===`trace`?e.traces:e.executions}function U(e,t,n){return Math.max(t,Math.min(n,e))}function B({activate:e=!1,horizontal:t=!1}={}){let[n,i]=t?[`ArrowLeft`,`ArrowRight`]:[`ArrowUp`,`ArrowDown`],r={[n]:-1,[i]:1,Home:-1/0,End:1/0};return t=>{let n=r[t.key];if(n===void 0||t.altKey||t.metaKey)return;let i=[...t.currentTarget.querySelectorAll(`button`)].filter(e=>e.checkVisibility()),s=i.indexOf(t.target);if(s<0)return;t.preventDefault();let o=i[U(s+n,0,i.length-1)];o?.focus();if(e)o?.click()}}var X=/*#__PURE__*/n(681),W=n(214);class V extends Error{}let K=3e4;function G(e){return(t,n)=>async function(e,t,n){let i=new URLSearchParams(Object.entries(t).map(([e,t])=>[e,String(t)])),r=AbortSignal.timeout(K),s=await fetch(`${e}?${i.toString()}`,{signal:n?AbortSignal.any([n,r]):r}).catch(e=>{throw Error(`TensorBoard does not answer.`,{cause:e})});if(s.ok)return await s.json();let o=await s.json().catch(()=>null);throw o?.error&&s.status<500?new V(o.error):Error(o?.error??`TensorBoard answered with HTTP status ${s.status}.`)}(e,t,n)}let Z={overview:G(`overview`),diagnosis:G(`diagnosis`),timeline:G(`timeline`),events:G(`events`),event:G(`event`),alert:G(`alert`),sourceFile:G(`source_files/file`)};function Y(e){return e instanceof Error?e:Error(String(e))}class J{constructor(e){this.host=e,this.width=0,this.height=0,this.observer=new ResizeObserver(()=>{this.width=e.clientWidth,this.height=e.clientHeight,e.requestUpdate()}),e.addController(this)}hostConnected(){this.observer.observe(this.host)}hostDisconnected(){this.observer.disconnect()}}class Q{constructor(e,t,n=()=>!1){this.load=e,this.onChange=t,this.isFinal=n}get latest(){return this.loaded?.value}get current(){return this.loaded?.key===this.wanted?.key?this.latest:void 0}get error(){return this.answered?.key===this.wanted?.key?this.failure:void 0}get isRefused(){return this.error instanceof V&&this.answered?.revision===this.wanted?.revision}want(e,t){if(e?.run!==this.wanted?.params.run)this.running?.abort(),this.running=this.answered=this.loaded=this.failure=void 0;this.wanted=e&&{...t,params:e,key:JSON.stringify(e)},this.startIfNeeded()}startIfNeeded(){if(this.wanted&&!this.running&&this.isOutOfDate(this.wanted))this.run(this.wanted)}isOutOfDate(e){return this.answered?.key!==e.key?!0:this.failure&&!(this.failure instanceof V)?this.answered.contact!==e.contact:this.current!==void 0&&this.isFinal(this.current)?!1:this.answered.revision!==e.revision}async run(e){let{signal:t}=this.running=new AbortController,[n]=await Promise.allSettled([this.load(e.params,t)]);if(t.aborted)return;if(n.status===`fulfilled`)this.loaded={key:e.key,value:n.value};this.failure=n.status===`rejected`?Y(n.reason):void 0,this.answered=e,this.running=void 0,this.startIfNeeded(),this.onChange()}}let ee={nan:`NaN`,neg_inf:`-Inf`,negative:`negative`,zero:`zero`,positive:`positive`,pos_inf:`+Inf`,bad:`NaN or Inf`,finite:`finite`};function te({kind:e}){return e===`nan`||e===`neg_inf`||e===`pos_inf`||e===`bad`}function ne(e){let{finite:t,size:n,nan:i,neg_inf:r,pos_inf:s,negative:o,zero:a,positive:l}=e;if(t===null)return[];if(i===null||r===null||s===null)return[{kind:t?`finite`:`bad`,count:null}];let d=o===null||a===null||l===null?[{kind:`finite`,count:n===null?null:n-i-r-s}]:[{kind:`negative`,count:o},{kind:`zero`,count:a},{kind:`positive`,count:l}];return[{kind:`nan`,count:i},{kind:`neg_inf`,count:r},...d,{kind:`pos_inf`,count:s}].filter(({count:e})=>e===null||e>0)}function ie({kind:e,count:t},n=j){return t===null?ee[e]:`${ee[e]} ×${n(t)}`}function re(e,...t){return t.filter(Boolean).join(e)}var se=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let oe=class extends f.WF{constructor(){super(...arguments),this.health=null,this.detailed=!1}render(){let{health:e}=this,t=e?ne(e):[],n=e?function({dtype:e,shape:t,rank:n,size:i}){let r=i===null?null:A(i,`element`);return n===0?re(` `,e,`scalar`):t?re(` `,e,`[${t.map(e=>e??`?`).join(`, `)}]`):re(`, `,e,n===null?null:`rank ${n}`,r)}(e):``,i=t.length?t.map(e=>ie(e)).join(`, `):function(e){return e?.size===0?`empty`:`no values`}(e),r=n?`${n}: ${i}`:i;return(0,f.qy)`
      <div class="pill" role="img" aria-label=${r} title=${r}>
        <span class="type mono muted clip">${this.detailed?n:e&&function({dtype:e,shape:t,rank:n,size:i}){let r=e?.replace(/^(b?f|u|i|c)(?:loat|int|nt|omplex)(?=\d)/,`$1`)??null;return n===0?re(` `,r,`scalar`):t?re(` `,r,`[${t.map(e=>e??`?`).join(`,`)}]`):n!==null?re(` `,r,`${n}-D`):re(` `,r,i===null?null:`size ${S(i)}`)}(e)}</span>
        <span class="bar">
          ${t.map(({kind:e,count:t})=>(0,f.qy)`<span class=${e} style="flex-grow: ${t??1}; background: var(--${e})"></span>`)}
        </span>
        <span class="labels">
          ${t.length?f.s6:(0,f.qy)`<span class="muted">${i}</span>`}
          ${this.detailed?t.map(le):function(e){let t=e.filter(te);if(t.length>1)return t.map(e=>ae(e,ee[e.kind],`several`));if(t[0])return ae(t[0],ie(t[0],S));if(!e.length)return f.s6;let n=e.find(({kind:e})=>e===`zero`);return(0,f.qy)`<span class="muted">${n?ie(n,S):`finite`}</span>`}(t)}
        </span>
      </div>
    `}static{this.styles=[$,f.AH`
      :host {
        display: block;
        flex: none;
      }
      .pill {
        display: flex;
        align-items: center;
        gap: 8px;
        font-size: 12px;
        white-space: nowrap;
      }
      .type {
        min-width: var(--type-width, 0);
        max-width: 150px;
        text-align: right;
      }
      .bar {
        display: flex;
        flex: none;
        gap: 1px;
        width: 64px;
        height: 10px;
        overflow: hidden;
        border-radius: 3px;
        forced-color-adjust: none;
      }
      .bar:not(:has(span)) {
        border: 1px dashed var(--border);
      }
      /* The basis keeps one element among millions in sight. */
      .bar span {
        flex-basis: 3px;
      }
      .bar :is(.nan, .neg_inf, .pos_inf) {
        flex-basis: 5px;
      }
      .labels {
        display: flex;
        gap: 4px;
        width: 78px;
      }
      .alarm {
        font-weight: 500;
      }
      .several {
        font-size: 11px;
        letter-spacing: -0.02em;
      }
      .swatch {
        display: inline-block;
        width: 8px;
        height: 8px;
        margin-right: 5px;
        border-radius: 2px;
      }
      @container (width < 480px) {
        /* In a narrow row the op's name matters more. The tooltip still tells the type. */
        :host(:not([detailed])) .type {
          display: none;
        }
        .bar {
          width: 40px;
        }
      }
      :host([detailed]) .pill {
        flex-wrap: wrap;
        gap: 4px 12px;
      }
      :host([detailed]) .type {
        max-width: 100%;
      }
      :host([detailed]) :is(.type:empty, .bar:not(:has(span))) {
        display: none;
      }
      :host([detailed]) .bar {
        flex: 1 1 80px;
        max-width: 320px;
        height: 12px;
      }
      :host([detailed]) .labels {
        flex-wrap: wrap;
        gap: 0 14px;
        width: 100%;
      }
    `]}};se([(0,p.MZ)({attribute:!1})],oe.prototype,`health`,void 0),se([(0,p.MZ)({type:Boolean,reflect:!0})],oe.prototype,`detailed`,void 0),oe=se([p.EM(`tfdbg-health-pill`)],oe);function ae(e,t,n=``){return(0,f.qy)`<span class="alarm ${n}" style="color: var(--${e.kind})">${t}</span>`}function le(e){let t=ie(e);return(0,f.qy)`<span
    ><span class="swatch" style="background: var(--${e.kind})"></span
    >${te(e)?ae(e,t):t}</span
  >`}let de=String.raw`\((?:[^()]|\([^()]*\))*\)`,ce=String.raw`(?:tf|np|keras|tfdbg)(?:\.\w+)+`,he=new RegExp(String.raw`(?<![\w./-])(${String.raw`\w+(?:\.\w+)*${de}`}|${ce}|${String.raw`\w+=(?:"[^"]*"|-?\w+(?:[.-]\d+)*)`})`);function ue(e,t=``){return(0,f.qy)`<span class="tail ${t}" title=${e}><bdi dir="ltr">${e}</bdi></span>`}function fe(e){return e.split(he).map((e,t)=>t%2?(0,f.qy)`<code>${e}</code>`:e)}class pe{constructor(e,t){this.rowCount=e,this.heightPx=t,this.trackPx=Math.min(e*28,4e6),this.isScaled=this.trackPx<e*28,this.maxOffset=Math.max(0,e*28-t)}clampOffset(e){return U(e,0,this.maxOffset)}offsetAt(e){let t=this.trackPx-this.heightPx;return e>0&&e>t-1?this.maxOffset:this.clampOffset(Math.round(this.isScaled?e/t*this.maxOffset:e))}scrollTopAt(e){return this.isScaled?e/this.maxOffset*(this.trackPx-this.heightPx):e}visibleRows(e){return{begin:Math.floor(e/28),end:Math.min(this.rowCount,Math.ceil((e+this.heightPx)/28))}}rowsToFetch(e){let{begin:t,end:n}=this.visibleRows(e);return{begin:Math.max(0,Math.floor(t/32)-1)*32,end:(Math.ceil(n/32)+1)*32}}offsetShowing(e,t){let n=e*28,i=U(t,n+28-this.heightPx,n);return Math.abs(i-t)<=56?this.clampOffset(i):this.clampOffset((e-Math.floor(this.heightPx/28/2))*28)}}var ge=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let me={trace:`No graph traces. They come from ops inside a tf.function or a TF1 graph, and none was recorded.`,execution:`No executions. They are eager ops and tf.function calls, which a TF1 program does not have.`},be=class extends x{constructor(){super(...arguments),this.kind=`trace`,this.offset=0,this.size=new J(this),this.page=new Q(Z.events,()=>this.requestUpdate()),this.window=new pe(0,0),this.agreedScrollTop=0}willUpdate(){let{run:e,freshness:t}=this.store;this.window=new pe(e?L(e,this.kind):0,this.size.height);if(!e||!this.size.height||!this.window.rowCount)return;let n=this.store.selectedIndex(this.kind);if(n!==void 0&&n!==this.cursor)this.cursor=n,this.offset=this.window.offsetShowing(n,this.offset);this.offset=this.window.clampOffset(this.offset),this.page.want({run:e.name,kind:this.kind,...this.window.rowsToFetch(this.offset)},t)}render(){let{rowCount:e,trackPx:t,heightPx:n}=this.window;if(!e)return(0,f.qy)`<p class="message muted">
        ${this.store.run?.state===`reading`?`None so far.`:me[this.kind]}
      </p>`;let{begin:i,end:r}=this.window.visibleRows(this.offset),s=this.cursor!==void 0&&this.cursor>=i&&this.cursor<r;return(0,f.qy)`
      <div
        class="scroller"
        role="listbox"
        tabindex="0"
        aria-label=${z[this.kind]}
        aria-activedescendant=${s?`row-${this.cursor??``}`:f.s6}
        style="--index-width: ${j(e).length}ch"
        @scroll=${this.onScroll}
        @wheel=${this.onWheel}
        @keydown=${this.onKeyDown}
      >
        <div style="height: ${t}px">
          <div class="sight" style="height: ${Math.min(t,n)}px">
            <div style="translate: 0 ${i*28-this.offset}px">
              ${(0,W.u)((0,X.y)(i,r),e=>e,e=>this.renderRow(e))}
            </div>
          </div>
        </div>
      </div>
    `}renderRow(e){let t=this.page.latest,n=t?.rows[e-t.begin],i=n!==void 0&&n.ref===this.store.selectedRef,r=!i&&e===this.store.selectedIndex(this.kind);return(0,f.qy)`
      <div
        id="row-${e}"
        class="row ${r?`related`:``}"
        role="option"
        aria-selected=${i}
        aria-posinset=${e+1}
        aria-setsize=${this.window.rowCount}
        @click=${()=>this.selectRow(e)}
      >
        <span class="index muted">${j(e)}</span>
        ${n?function(e){let t=e.outputs.find(({health:e})=>e?.finite===!1)??e.outputs[0];return(0,f.qy)`
    <strong class="clip">${C(e)}</strong>
    ${ue(H(e),`name muted`)}
    ${e.alert&&t?.health?.finite!==!1?(0,f.qy)`<span class="tag" style="color: var(--bad)">NaN or Inf inside</span>`:f.s6}
    ${e.output_count>1&&e.kind===`execution`?(0,f.qy)`<span class="tag">${j(e.output_count)} outputs</span>`:f.s6}
    <span class="step muted">${e.step===null?f.s6:`step ${j(e.step)}`}</span>
    <tfdbg-health-pill .health=${t?.health??null}></tfdbg-health-pill>
  `}(n):(0,f.qy)`<span class="muted clip">${this.page.error?.message??`…`}</span>`}
      </div>
    `}updated(){let{scroller:e}=this;if(!e||e.scrollTop!==this.agreedScrollTop)return;let t=this.window.scrollTopAt(this.offset);if(Math.abs(e.scrollTop-t)>=1)e.scrollTop=t;this.agreedScrollTop=e.scrollTop}selectRow(e){let t=this.page.latest,n=t?.rows[e-t.begin];this.cursor=e,this.offset=this.window.offsetShowing(e,this.offset),n?this.store.select(n.ref,this.kind):this.store.selectAt(this.kind,e)}onScroll({target:e}){let{scrollTop:t}=e;if(t===this.agreedScrollTop)return;this.agreedScrollTop=t,this.offset=this.window.offsetAt(t)}onWheel(e){if(!this.window.isScaled||e.ctrlKey)return;e.preventDefault(),this.offset+=e.deltaY*(e.deltaMode===WheelEvent.DOM_DELTA_PIXEL?1:28)}onKeyDown(e){let t=Math.max(1,Math.floor(this.window.heightPx/28)-1),n={ArrowUp:-1,ArrowDown:1,PageUp:-t,PageDown:t,Home:-1/0,End:1/0}[e.key];if(n===void 0)return;e.preventDefault();let i=this.cursor??this.window.visibleRows(this.offset).begin-1;this.selectRow(U(i+n,0,this.window.rowCount-1))}static{this.styles=[$,k,f.AH`
      :host {
        display: grid;
        grid-template: minmax(0, 1fr) / minmax(0, 1fr);
      }
      .message {
        margin: auto;
        padding: 24px;
        text-align: center;
      }
      .scroller {
        overflow: hidden auto;
        overflow-anchor: none;
      }
      .scroller:focus-visible {
        outline: none;
      }
      .scroller:focus-visible [aria-selected='true'],
      .scroller:focus-visible:not(:has([aria-selected='true'])) {
        outline: 2px solid var(--accent);
        outline-offset: -2px;
      }
      .sight {
        position: sticky;
        top: 0;
        overflow: clip;
      }
      .row {
        height: ${28}px;
        cursor: pointer;
        white-space: nowrap;
      }
      .related {
        box-shadow: inset 3px 0 var(--accent);
      }
      .index {
        flex: none;
        width: var(--index-width);
        font-size: 12px;
        text-align: right;
      }
      .name {
        flex: 1 1 0;
      }
      .step {
        flex: none;
        font-size: 12px;
      }
      .step + tfdbg-health-pill {
        --type-width: 78px;
      }
      @container (width < 560px) {
        .step {
          display: none;
        }
      }
    `]}};ge([(0,p.MZ)()],be.prototype,`kind`,void 0),ge([(0,p.wk)()],be.prototype,`offset`,void 0),ge([(0,p.P)(`.scroller`)],be.prototype,`scroller`,void 0),be=ge([p.EM(`tfdbg-event-list`)],be);var we=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let xe=class extends x{render(){let{finding:e}=this.store;return e?(0,f.qy)`
      <ol aria-label="Path of the finding" @keydown=${B({activate:!0})}>
        ${e.path.map(e=>this.renderStep(e))}
      </ol>
    `:f.s6}renderStep(e){let{ref:t,health:n,remark:i}=e,r=n&&ne(n).find(te),s=D(e);return(0,f.qy)`<li>
      <button class="row" aria-current=${t===this.store.selectedRef} @click=${()=>this.store.select(t,`path`)}>
        <span class="dot" style=${r?`background: var(--${r.kind}); border: 0`:f.s6}></span>
        <span class="text">
          <span class="line">
            <strong class="clip">${C(e)}</strong>
            ${i?(0,f.qy)`<span class="tag clip" title=${i}>${i}</span>`:f.s6}
          </span>
          <span class="line where muted">
            ${s?ue(s,`location mono`):f.s6} ${ue(F(e),`name`)}
          </span>
        </span>
        <tfdbg-health-pill .health=${n}></tfdbg-health-pill>
      </button>
    </li>`}updated(){if(this.revealedRef===this.store.selectedRef)return;this.revealedRef=this.store.selectedRef;let e=this.renderRoot.querySelector(`[aria-current=true]`);if(e)this.scrollTop=Math.min(e.offsetTop,Math.max(this.scrollTop,e.offsetTop+e.offsetHeight-this.clientHeight))}static{this.styles=[$,k,f.AH`
      :host {
        position: relative;
        overflow: auto;
        scrollbar-width: thin;
        scrollbar-color: var(--finite) transparent;
      }
      .row {
        position: relative;
        gap: 10px;
        height: 42px;
      }
      /* A rail joins the dots, to show that the value flows down the list. */
      .row::before {
        content: '';
        position: absolute;
        inset: 0 auto 0 18px;
        width: 2px;
        background: var(--border);
      }
      li:first-child > .row::before {
        top: 50%;
      }
      li:last-child > .row::before {
        bottom: 50%;
      }
      .dot {
        z-index: 1;
        flex: none;
        width: 10px;
        height: 10px;
        margin-left: 2px;
        border: 2px solid var(--positive);
        border-radius: 50%;
        background: var(--surface);
      }
      .text {
        flex: 1;
        min-width: 0;
        line-height: 17px;
      }
      .line {
        display: flex;
        align-items: baseline;
        gap: 8px;
      }
      .tag {
        flex: 0 100 auto;
        line-height: 15px;
      }
      .where {
        font-size: 12px;
      }
      .name {
        flex: 1 1 0;
      }
    `]}};xe=we([p.EM(`tfdbg-finding-path`)],xe);var ve=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let ye={path:`Path`,...z},$e=class extends x{render(){let{finding:e,view:t}=this.store,n=e?[`path`,`trace`,`execution`]:[`trace`,`execution`];return(0,f.qy)`
      <header>
        <div role="tablist" aria-label="Events" @keydown=${B({activate:!0,horizontal:!0})}>
          ${n.map(e=>(0,f.qy)`<button
                id=${e}
                role="tab"
                aria-selected=${e===t}
                aria-controls="panel"
                tabindex=${e===t?0:-1}
                @click=${()=>this.store.showView(e)}
              >
                ${ye[e]}
              </button>`)}
        </div>
        ${t===`path`?f.s6:this.renderGoTo(t)}
      </header>
      <div id="panel" role="tabpanel" aria-labelledby=${t}>
        ${t===`path`?(0,f.qy)`<tfdbg-finding-path></tfdbg-finding-path>`:(0,y.D)(t,(0,f.qy)`<tfdbg-event-list .kind=${t}></tfdbg-event-list>`)}
      </div>
    `}renderGoTo(e){let t=this.store.run?L(this.store.run,e):0;return t?(0,f.qy)`<input
      inputmode="numeric"
      placeholder="Go to #"
      aria-label="Go to ${M[e]} number"
      @keydown=${n=>{let i=n.target,r=i.value.replace(/\D/g,``);if(n.key!==`Enter`||!r)return;this.store.selectAt(e,Math.min(Number(r),t-1)),i.value=``}}
    />`:f.s6}static{this.styles=[$,_,f.AH`
      header {
        justify-content: space-between;
        padding: 0 6px 0 0;
      }
      [role='tablist'] {
        display: flex;
        align-self: stretch;
      }
      [role='tab'] {
        padding: 0 12px;
        color: var(--muted);
        font-weight: 500;
      }
      [role='tab']:hover {
        color: var(--text);
      }
      [role='tab'][aria-selected='true'] {
        color: var(--text);
        box-shadow: inset 0 -2px var(--accent);
      }
      input {
        width: 84px;
        min-width: 0;
        height: 24px;
        padding: 0 8px;
        border: 1px solid var(--border);
        border-radius: 5px;
        background: none;
        color: inherit;
        font: inherit;
        font-size: 12px;
      }
      input::placeholder {
        color: var(--muted);
      }
      #panel {
        display: grid;
        flex: 1;
        grid-template: minmax(0, 1fr) / minmax(0, 1fr);
        min-height: 0;
      }
    `]}};$e=ve([p.EM(`tfdbg-event-tabs`)],$e);var _e=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let ke=12;function Re({diagnosis:e,finding:t,overview:n}){return[...e?.verdict===`unknown`&&!t?[]:e?.notes??[],...n?.notes??[]]}let qe=class extends x{render(){let{diagnosis:e,diagnosedRun:t,finding:n}=this.store,i=e?.findings.filter(e=>e.harmful)??[],r=e?.findings.filter(e=>!e.harmful)??[],s=Re(this.store),o=e?.verdict===`harmless`&&t?.state===`ready`;return(0,f.qy)`
      <header>
        <h2>Findings</h2>
        ${t&&(i.length||e?.verdict!==`unknown`)?(0,f.qy)`<span class="muted">${j(i.length)} harmful${E(t)}</span>`:f.s6}
      </header>
      <div class="body" @keydown=${B({activate:!0})}>
        <ul aria-label="Harmful findings">
          ${i.map(e=>this.renderFinding(e))}
        </ul>
        ${r.length?(0,f.qy)`<details ?open=${o||n?.harmful===!1}>
                <summary class="row">${R(v.mI8)} ${A(r.length,`harmless finding`)}</summary>
                <ul aria-label="Harmless findings">
                  ${r.map(e=>this.renderFinding(e))}
                </ul>
              </details>`:f.s6}
        ${s.length?(0,f.qy)`<section aria-labelledby="notes">
                <h3 id="notes" class="muted">Notes</h3>
                ${s.map(e=>(0,f.qy)`<p>${fe(e)}</p>`)}
              </section>`:f.s6}
        ${n?.variables.length?function(e){let t=e.variables,n=e=>(0,f.qy)`<ul class="variables">
      ${e.map(e=>(0,f.qy)`<li>${ue(e,`mono`)}</li>`)}
    </ul>`,i=t.slice(ke);return(0,f.qy)`<section aria-label="Spoiled variables">
    <h3 class="muted">${I(e)} spoiled ${A(t.length,`variable`)}</h3>
    ${n(t.slice(0,ke))}
    ${i.length?(0,f.qy)`<details>
            <summary class="row">${R(v.mI8)} ${j(i.length)} more</summary>
            ${n(i)}
          </details>`:f.s6}
  </section>`}(n):f.s6}
      </div>
    `}renderFinding(e){let t=D(e),n=function({step:e,last_step:t}){if(e!==null)return t===null||t===e?`step ${j(e)}`:`steps ${j(e)}–${j(t)}`}(e);return(0,f.qy)`<li>
      <button
        class="row finding"
        aria-current=${e===this.store.finding}
        @click=${()=>this.store.selectFinding(e)}
      >
        <span class="line">
          <strong class="clip">${I(e)}</strong>
          ${e.certain?f.s6:(0,f.qy)`<span class="tag">not certain</span>`}
          <span class="count muted" title="It happened ${A(e.count,`time`)}"
            >×${j(e.count)}</span
          >
        </span>
        <span class="cause">${e.cause.replaceAll(`_`,` `)}</span>
        <span class="line wraps muted">
          ${t?ue(t,`mono`):f.s6} ${n?(0,f.qy)`<span>${n}</span>`:f.s6}
        </span>
        ${e.harmful?f.s6:(0,f.qy)`<span class="reason muted">${fe(e.consequence)}</span>`}
      </button>
    </li>`}static{this.styles=[$,_,k,f.AH`
      .finding {
        flex-direction: column;
        align-items: stretch;
        gap: 1px;
        padding: 8px 12px;
      }
      li {
        border-bottom: 1px solid var(--border);
      }
      .line {
        display: flex;
        align-items: baseline;
        gap: 0 8px;
      }
      .wraps {
        flex-wrap: wrap;
        justify-content: space-between;
        font-size: 12px;
      }
      .count {
        margin-left: auto;
      }
      .cause::first-letter {
        text-transform: uppercase;
      }
      .reason {
        margin-top: 3px;
        font-size: 12px;
        overflow-wrap: anywhere;
      }
      summary.row {
        min-height: 34px;
      }
      section summary.row {
        min-height: 28px;
        padding: 0;
      }
      h3 {
        font-weight: 500;
      }
      .variables {
        display: flex;
        flex-wrap: wrap;
        gap: 4px;
      }
      .variables li {
        display: flex;
        max-width: 100%;
        padding: 1px 6px;
        border: 0;
        border-radius: 4px;
        background: var(--inset);
      }
      section {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        gap: 6px;
        padding: 12px;
        font-size: 12px;
        overflow-wrap: anywhere;
      }
    `]}};qe=_e([p.EM(`tfdbg-findings-list`)],qe);var Pe=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let Oe=class extends x{render(){let{detail:e,detailError:t}=this.store;if(!e)return(0,f.qy)`
        <header><h2>Selected op</h2></header>
        <p class="message">${t?.message??`Select an event to see its inputs and consumers.`}</p>
      `;let{event:n}=e;return(0,f.qy)`
      <header tabindex="-1">
        <h2 class="clip">${C(n)}</h2>
        ${ue(H(n),`name muted`)} ${this.renderContext(e)}
      </header>
      ${(0,y.D)(n.ref,(0,f.qy)`<div class="body" @keydown=${B()}>
          ${this.renderOutputs(n)}
          ${e.forward?this.renderLinks(`Gradient of`,[e.forward],1):f.s6}
          ${this.renderLinks(`Inputs`,e.inputs,e.input_count)}
          ${this.renderLinks(`Consumers`,e.consumers,e.consumer_count)}
        </div>`)}
    `}renderContext({event:e,device:t}){return(0,f.qy)`
      ${e.graph_name?(0,f.qy)`<span class="tag optional" title="Graph ${e.graph_name}">${ue(e.graph_name)}</span>`:f.s6}
      ${t?(0,f.qy)`<span class="tag optional" title=${t}>${t.split(`device:`).at(-1)}</span>`:f.s6}
      ${e.step===null?f.s6:(0,f.qy)`<span class="tag">step ${j(e.step)}</span>`}
    `}renderOutputs({kind:e,outputs:t,output_count:n}){return(0,f.qy)`<section aria-label="Outputs">
      <h3 class="label">${n>1?`Outputs`:`Output`}</h3>
      <ul>
        ${t.map(({slot:e,health:t})=>(0,f.qy)`<li class="row output">
              ${n>1?(0,f.qy)`<span class="mono muted" title="Output slot">:${e??`?`}</span>`:f.s6}
              <tfdbg-health-pill detailed .health=${t}></tfdbg-health-pill>
            </li>`)}
        ${Te(t.length,n,e===`op`||n?`not recorded`:`none`)}
      </ul>
    </section>`}renderLinks(e,t,n){return(0,f.qy)`<section aria-label=${e}>
      <h3 class="label">${e}</h3>
      <ul>
        ${t.map(e=>(0,f.qy)`<li>${this.renderLink(e)}</li>`)}
        ${Te(t.length,n,`none recorded`)}
      </ul>
    </section>`}renderLink(e){let{ref:t,op_type:n,op_name:i,health:r,remark:s}=e,o=(0,f.qy)`
      ${n?(0,f.qy)`<strong class="clip">${n}</strong>`:f.s6}
      ${n||i?ue(F(e),`name muted`):f.s6}
      ${r||!s?(0,f.qy)`<tfdbg-health-pill .health=${r}></tfdbg-health-pill>`:(0,f.qy)`<span class="remark muted">${s}</span>`}
    `;return t===null?(0,f.qy)`<div class="row">${o}</div>`:(0,f.qy)`<button class="row" title=${s??f.s6} @click=${()=>this.follow(t)}>${o}</button>`}follow(e){this.renderRoot.querySelector(`header`)?.focus(),this.store.reveal(e)}static{this.styles=[$,_,k,f.AH`
      header:focus-visible {
        outline: none;
      }
      h2,
      strong {
        flex: 0 1 auto;
      }
      .name {
        flex: 1 1 0;
      }
      .tag {
        display: flex;
        max-width: 140px;
      }
      section {
        display: grid;
        grid-template-columns: 96px minmax(0, 1fr);
        padding: 2px 0;
      }
      section + section {
        border-top: 1px solid var(--border);
      }
      h3.label {
        padding-left: 12px;
        line-height: 28px;
        white-space: nowrap;
      }
      .row {
        padding-left: 6px;
        border-radius: 4px 0 0 4px;
      }
      .output {
        align-items: flex-start;
        padding-block: 5px;
      }
      .output tfdbg-health-pill {
        flex: 1;
        min-width: 0;
      }
      button strong {
        text-decoration: underline var(--finite);
        text-underline-offset: 3px;
      }
      button:hover strong {
        color: var(--accent-text);
        text-decoration-color: currentcolor;
      }
      .remark {
        font-size: 12px;
      }
      @container (width < 480px) {
        .optional {
          display: none;
        }
        section {
          grid-template-columns: 78px minmax(0, 1fr);
        }
        h3.label {
          font-size: 12px;
          letter-spacing: 0;
          text-transform: none;
        }
      }
    `]}};Oe=Pe([p.EM(`tfdbg-op-detail`)],Oe);function Te(e,t,n){return e?t>e?(0,f.qy)`<li class="row muted">and ${j(t-e)} more</li>`:f.s6:(0,f.qy)`<li class="row muted">${n}</li>`}var Me=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let ze=class extends f.WF{constructor(){super(...arguments),this.logdir=``,this.copied=!1}get code(){return`tf.debugging.experimental.enable_dump_debug_info(\n    ${this.logdir!==``&&!/,|^[^/:]{2,}:(?!\/\/)/.test(this.logdir)?JSON.stringify(this.logdir):`logdir`},\n    tensor_debug_mode="FULL_HEALTH",\n    circular_buffer_size=-1,\n)`}async copy(){await navigator.clipboard.writeText(this.code),this.copied=!0,setTimeout(()=>this.copied=!1,2e3)}render(){let[e,t]=this.copied?[v.Tfj,`Copied`]:[v.$BT,`Copy the code`];return(0,f.qy)`
      <pre><code>${this.code}</code></pre>
      ${isSecureContext?q(e,t,()=>void this.copy()):f.s6}
    `}static{this.styles=[$,f.AH`
      :host {
        display: flex;
        gap: 8px;
        padding: 6px 6px 6px 14px;
        border: 1px solid var(--border);
        border-radius: 6px;
        background: var(--inset);
      }
      pre {
        flex: 1;
        padding: 4px 0;
        white-space: pre-wrap;
        overflow-wrap: anywhere;
      }
    `]}};Me([(0,p.MZ)()],ze.prototype,`logdir`,void 0),Me([(0,p.wk)()],ze.prototype,`copied`,void 0),ze=Me([p.EM(`tfdbg-recording-snippet`)],ze);var je=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let Se=class extends x{render(){return(0,f.qy)`<section role="status">${this.renderMessage()}</section>`}renderMessage(){let{overview:e,run:t,serverError:n}=this.store;return t?(0,f.qy)`
        <h1>This run could not be read</h1>
        <p class="reason mono">${t.error}</p>
        <p>
          Check that its files are complete and that TensorBoard may read them, then press TensorBoard’s reload button.
          Other runs are not affected.
        </p>
      `:!e&&n?(0,f.qy)`
        <h1>${n.message}</h1>
        <p>Check that it is still running, and look for errors in its terminal. This page reconnects by itself.</p>
      `:!e||e.searching?(0,f.qy)`
        <h1>Looking for debug dumps…</h1>
        <p class="muted">A logdir with many folders takes a moment. The first run opens as soon as it is found.</p>
      `:function({logdir:e,notes:t}){return(0,f.qy)`
    <h1>No debug dump yet</h1>
    <p>There are no <code>tfdbg_events</code> files in <code>${e}</code> or the folders below it.</p>
    ${t.map(e=>(0,f.qy)`<p class="reason">${fe(e)}</p>`)}
    <p>To record some, put this at the start of your program, before it builds the model, and run it again:</p>
    <tfdbg-recording-snippet .logdir=${e}></tfdbg-recording-snippet>
    <p class="muted">The run appears here by itself. To see an example first, run <code>tfdbg demo</code>.</p>
  `}(e)}static{this.styles=[$,f.AH`
      :host {
        display: grid;
        flex: 1;
        grid-template-rows: 1fr auto 2fr;
        justify-content: center;
      }
      section {
        display: grid;
        grid-row: 2;
        gap: 14px;
        width: 640px;
        font-size: 14px;
        overflow-wrap: anywhere;
      }
      h1 {
        font-size: 22px;
        font-weight: 500;
      }
      .reason,
      tfdbg-recording-snippet {
        background: var(--surface);
      }
      .reason {
        padding: 10px 14px;
        border: 1px solid var(--border);
        border-radius: 6px;
        white-space: pre-wrap;
      }
    `]}};Se=je([p.EM(`tfdbg-page-message`)],Se);var Ae=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let Ee={harmful:{label:`Harmful`,path:v.lTU,color:`var(--nan)`},harmless:{label:`Harmless`,path:v.rvk,color:`var(--good)`},clean:{label:`Clean`,path:v.NG3,color:`var(--good)`},unknown:{label:`Unknown`,path:v.wRd,color:`var(--caution)`},reading:{label:`Reading`,path:v.MoT,color:`var(--muted)`},failed:{label:`Unreadable`,path:v.rZW,color:`var(--caution)`}};function Ne(e){return e.state===`ready`?e.verdict??`reading`:e.state}let De=class extends f.WF{constructor(){super(...arguments),this.status=`reading`}render(){let{label:e,path:t,color:n}=Ee[this.status];return(0,f.qy)`<span style="color: ${n}">${R(t)}${e}</span>`}static{this.styles=[$,f.AH`
      :host {
        flex: none;
      }
      span {
        display: flex;
        align-items: center;
        gap: 4px;
        font-weight: 500;
      }
    `]}};Ae([(0,p.MZ)()],De.prototype,`status`,void 0),De=Ae([p.EM(`tfdbg-verdict-badge`)],De);var Ce=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let Fe=class extends x{constructor(){super(...arguments),this.open=!1}render(){let{overview:e,run:t}=this.store;return!e||!t?f.s6:(0,f.qy)`
      <button class="opener" popovertarget="runs" aria-haspopup="menu">
        <span class="muted">Run</span>
        ${ue(t.name,`name`)}
        <tfdbg-verdict-badge .status=${Ne(t)}></tfdbg-verdict-badge>
        ${R(v.W5x)}
      </button>
      <div
        id="runs"
        popover
        role="menu"
        aria-label="Runs"
        @beforetoggle=${this.onBeforeToggle}
        @toggle=${this.focusOpenRun}
        @keydown=${B()}
      >
        ${this.open?(0,W.u)(e.runs,({name:e})=>e,e=>this.renderRun(e)):f.s6}
      </div>
    `}renderRun(e){let t=e===this.store.run;return(0,f.qy)`
      <button class="row" role="menuitem" aria-current=${t} tabindex=${t?0:-1} @click=${()=>{this.menu.hidePopover(),this.store.selectRun(e.name)}}>
        ${ue(e.name,`name`)}
        <tfdbg-verdict-badge .status=${Ne(e)}></tfdbg-verdict-badge>
        <span class="time muted">${function(e){let t=new Date(e*1e3);return Number.isNaN(t.getTime())?`unknown time`:T.format(t)}(e.start_time)}</span>
      </button>
    `}onBeforeToggle({newState:e}){this.open=e===`open`;let{left:t,bottom:n}=this.getBoundingClientRect();this.menu.style.inset=`${n+4}px auto auto ${t}px`}focusOpenRun(){this.menu.querySelector(`[aria-current=true]`)?.focus()}static{this.styles=[$,k,f.AH`
      :host {
        flex: none;
        max-width: 40%;
      }
      .opener {
        display: flex;
        align-items: center;
        gap: 10px;
        max-width: 100%;
        height: 32px;
        padding: 0 8px 0 12px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
      }
      .opener:hover {
        background: var(--hover);
      }
      .name {
        font-weight: 500;
      }
      #runs {
        min-width: 440px;
        max-width: min(760px, 90vw);
        max-height: 75vh;
        margin: 0;
        padding: 4px 0;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        color: inherit;
        box-shadow: var(--shadow);
      }
      .row {
        gap: 16px;
        height: 32px;
      }
      .row .name {
        flex: 1;
      }
      .row tfdbg-verdict-badge {
        width: 90px;
      }
      .time {
        flex: none;
        min-width: 150px;
        font-size: 12px;
        text-align: right;
      }
    `]}};Ce([(0,p.P)(`#runs`)],Fe.prototype,`menu`,void 0),Ce([(0,p.wk)()],Fe.prototype,`open`,void 0),Fe=Ce([p.EM(`tfdbg-run-picker`)],Fe);var Ie=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let He=class extends x{render(){let{run:e}=this.store;return(0,f.qy)`
      <tfdbg-run-picker></tfdbg-run-picker>
      ${e&&e.state!==`failed`?[this.renderFacts(e),this.renderAlerts(e)]:f.s6}
    `}renderFacts(e){let t=`${A(e.executions,M.execution)} · ${A(e.traces,M.trace)}`;return(0,f.qy)`
      ${e.growing?(0,f.qy)`<span class="tag" title="This run is still being written">Recording</span>`:f.s6}
      <p class="facts muted clip">${[...e.modes,t+E(e)].join(` · `)}</p>
    `}renderAlerts(e){if(!e.alerts)return f.s6;let{detail:t}=this.store,n=t?.alert_position??null,i=n===null?A(e.alerts,`alert`):`Alert ${j(n+1)} of ${j(Math.max(e.alerts,n+1))}`,r=e=>e?()=>this.store.reveal(e):void 0;return(0,f.qy)`
      <nav aria-label="Alerts">
        <span role="status" title="An alert is any execution or trace that holds NaN or Inf">${i+E(e)}</span>
        ${q(v.LyG,`Previous alert`,r(t?.previous_alert))}
        ${q(v.mI8,`Next alert`,r(t?.next_alert))}
      </nav>
    `}static{this.styles=[$,f.AH`
      :host {
        display: flex;
        align-items: center;
        gap: 12px;
      }
      .facts {
        flex: 1;
      }
      nav {
        display: flex;
        align-items: center;
        height: 32px;
        padding: 0 2px 0 12px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        white-space: nowrap;
      }
      nav span {
        margin-right: 8px;
      }
      nav .icon {
        width: 20px;
        height: 20px;
      }
    `]}};He=Ie([p.EM(`tfdbg-run-toolbar`)],He);var Le=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let Ue=class extends x{constructor(){super(...arguments),this.editorFailed=!1,this.file=new Q(Z.sourceFile,()=>this.requestUpdate(),e=>e.lines.length>0)}firstUpdated(){Promise.all([n.e(`codemirror`),n.e(`source-editor`)]).then(()=>n(153)).catch(()=>this.editorFailed=!0)}willUpdate(){let{run:e,frame:t,freshness:n}=this.store,i=t?.file_index??null;this.file.want(e&&i!==null?{run:e.name,index:i}:void 0,n)}render(){let{frame:e}=this.store;return(0,f.qy)`
      <header>
        <h2 class="clip">${(e&&D(e))??`Source`}</h2>
        ${e?.file?ue(e.file,`path muted`):f.s6}
      </header>
      ${this.renderText()}
    `}renderText(){let{detail:e,frame:t}=this.store,{current:n,error:i}=this.file;return!e?Be(`Select an event to see the code that made it.`):!t?Be(`This op has no recorded stack, so there is no source to show.`):this.editorFailed?Be(`The source viewer could not be loaded. Reload the page to try again.`):n?.lines.length?(0,f.qy)`<tfdbg-source-editor .lines=${n.lines} .line=${t.line}></tfdbg-source-editor>`:n||t.file_index===null||i instanceof V?Be(`The text of this file was not recorded. TensorFlow keeps only the files that it can open while the program runs, which leaves out notebook cells and piped scripts.`):i?Be(i.message):f.s6}static{this.styles=[$,_,f.AH`
      .path {
        flex: 1 1 0;
        font-size: 12px;
        text-align: right;
      }
      tfdbg-source-editor {
        flex: 1;
        min-height: 0;
      }
    `]}};Le([(0,p.wk)()],Ue.prototype,`editorFailed`,void 0),Ue=Le([p.EM(`tfdbg-source-pane`)],Ue);function Be(e){return(0,f.qy)`<p class="message">${e}</p>`}var Xe=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let We=class extends x{render(){let{detail:e}=this.store,t=[...e?.stack.entries()??[]],n=t.filter(([,e])=>e.user),i=t.filter(([,e])=>!e.user);return(0,f.qy)`
      <header>
        <h2>Stack</h2>
        <span class="muted">innermost first</span>
      </header>
      ${t.length?(0,f.qy)`<div class="body" @keydown=${B({activate:!0})}>
              <ol aria-label="Your frames">
                ${n.map(([e,t])=>this.renderFrame(t,e))}
              </ol>
              ${i.length?(0,f.qy)`<details ?open=${!n.length}>
                      <summary class="row">
                        ${R(v.mI8)} ${A(i.length,`library frame`)}
                      </summary>
                      <ol aria-label="Library frames">
                        ${i.map(([e,t])=>this.renderFrame(t,e))}
                      </ol>
                    </details>`:f.s6}
            </div>`:(0,f.qy)`<p class="message">${e?`The recording holds no stack for this op.`:f.s6}</p>`}
    `}updated(){let e=this.store.detail?.event.ref;if(e!==this.shownRef)this.renderRoot.querySelector(`.body`)?.scrollTo(0,0);this.shownRef=e}renderFrame(e,t){return(0,f.qy)`<li>
      <button
        class="row"
        aria-current=${t===this.store.framePosition}
        title=${e.file??f.s6}
        @click=${()=>this.store.selectFrame(t)}
      >
        <strong class="clip">${e.function??`Frame not recorded`}</strong>
        <code class="muted clip">${e.code?.trim()}</code>
        ${ue(D(e)??``,`mono muted`)}
      </button>
    </li>`}static{this.styles=[$,_,k,f.AH`
      li .row {
        gap: 12px;
      }
      code {
        flex: 1 1 0;
      }
      details strong {
        font-weight: 400;
      }
      @container (width < 480px) {
        code {
          visibility: hidden;
        }
      }
    `]}};We=Xe([p.EM(`tfdbg-stack-pane`)],We);var Ve=/*#__PURE__*/n(516);let Ke=4,Ge=64;function Ze({begin:e,end:t}){return t-e}function Ye(e,t,n){let i=U(e,0,n-t);return{begin:i,end:i+t}}function Je(e,t,n,i){let r=U(Ze(e)/t,Math.min(Ke,i),i);return Ye(e.begin+n*(Ze(e)-r),r,i)}function Qe(e,t,n){return Ye(e.begin+t,Ze(e),n)}let et=78,tt=52,nt=12;function it(e){return Math.max(1,e-tt-nt)}class rt{constructor(e,t){this.context=e,this.scene=t,this.eventPx=it(t.width)/Ze(t.view),this.lanePx=36/t.lanes.length}paintLaneLabels(){let{context:e,scene:t}=this;e.textAlign=`right`,e.fillStyle=t.theme(`muted`),e.fillText(`Events`,45,14),t.lanes.forEach((t,n)=>{e.fillText(t===`bad`?`NaN/Inf`:ee[t],45,24+(n+.5)*this.lanePx)})}paintAxis(){let{context:e,scene:t}=this;e.textAlign=`center`,e.fillStyle=t.theme(`muted`);for(let n of(0,Ve.Zc)(t.view.begin,t.view.end,t.width/110)){let i=Math.round(this.xOf(n+.5));if(!Number.isInteger(n)||i>t.width-12)continue;let r=j(n);e.fillRect(i,60,1,3),e.fillText(r,Math.min(i,t.width-4-e.measureText(r).width/2),70)}}paintEvents(){let{context:e,scene:t}=this,[n,i,r]=[t.theme(`zero`),t.theme(`finite`),t.theme(`text`)];e.textAlign=`left`;for(let s of t.buckets){let[o,a]=this.extentOf(s,1);e.fillStyle=s.calls?i:n,e.fillRect(o,4,a,18);let l=t.names.get(s.begin);if(l===void 0||Ze(s)>1)continue;e.fillStyle=r,e.fillText(this.shortened(l,a-8),o+5,14)}}paintAlerts(){let{context:e,scene:t}=this;if(!t.lanes.length)e.fillStyle=t.theme(`muted`),e.textAlign=`center`,e.fillText(`No values were recorded, so NaN and Inf cannot be marked.`,t.width/2,42);t.lanes.forEach((n,i)=>{let r=24+i*this.lanePx;e.fillStyle=t.theme(`inset`),e.fillRect(tt,r,it(t.width),this.lanePx-2),e.fillStyle=t.theme(n);for(let i of t.buckets){if(!(n===`bad`?i.alerts:i[n]))continue;let[t,s]=this.extentOf(i,3);e.fillRect(t,r+(this.lanePx-2-8)/2,s,8)}})}paintSelection(){let{context:e,scene:t}=this;if(t.selected===void 0)return;let[n,i]=this.extentOf({begin:t.selected,end:t.selected+1},5);e.strokeStyle=t.theme(`accent`),e.lineWidth=2,e.beginPath(),e.roundRect(n-1,2,i+2,57,3),e.stroke()}xOf(e){return tt+(e-this.scene.view.begin)*this.eventPx}extentOf({begin:e,end:t},n){let i=Math.round(this.xOf(e)),r=Math.round(this.xOf(t))-i-(this.eventPx>=6?1:0);return r>=n?[i,r]:[i-Math.round((n-r)/2),n]}shortened(e,t){let{width:n}=this.context.measureText(e);return n<=t?e:`${e.slice(0,Math.max(1,Math.floor(e.length*t/n)-2))}…`}}var st=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let ot=class extends x{constructor(){super(...arguments),this.kind=`execution`,this.size=new J(this),this.timeline=new Q(Z.timeline,()=>this.requestUpdate()),this.namedEvents=new Q(Z.events,()=>this.requestUpdate()),this.buckets=[]}zoomBy(e){let t=((this.selected??NaN)+.5-this.view.begin)/Ze(this.view);this.show(Je(this.view,e,t>=0&&t<=1?t:.5,this.total))}showWholeRun(){this.zoomedView=void 0}get total(){return this.store.run?L(this.store.run,this.kind):0}get view(){return this.zoomedView??{begin:0,end:this.total}}get eventPx(){return it(this.size.width)/Ze(this.view)}show(e){this.zoomedView=Ze(e)<this.total?e:void 0}willUpdate(){let{run:e,freshness:t}=this.store;if(!e||!this.size.width||!this.total)return;let n=this.store.selectedIndex(this.kind);if(n!==void 0&&n!==this.selected)this.show(function(e,t,n){return t+1>e.begin&&t<e.end?e:Ye(t+.5-Ze(e)/2,Ze(e),n)}(this.view,n,this.total));if(n!==void 0||this.store.detail?.event.ref===this.store.selectedRef)this.selected=n;let i={run:e.name,kind:this.kind},r=function(e,t,n){let i=2**Math.max(0,Math.ceil(Math.log2(Ze(e)/t))),r=i*Ge,s=Math.max(0,Math.floor(e.begin/r)-1)*r,o=Math.min(n,(Math.ceil(e.end/r)+1)*r);return{begin:s,end:o,buckets:Math.ceil((o-s)/i)}}(this.view,it(this.size.width)/3,this.total);this.timeline.want({...i,...r},t);let s=this.eventPx>=48;this.namedEvents.want(s?{...i,begin:r.begin,end:r.end}:void 0,t),this.buckets=this.timeline.latest?function(e){return e.alerts.map((t,n)=>({begin:e.edges[n]??0,end:e.edges[n+1]??0,calls:e.calls[n]??0,alerts:t,nan:e.nan[n]??0,neg_inf:e.neg_inf[n]??0,pos_inf:e.pos_inf[n]??0,firstAlert:e.first_alert[n]??null}))}(this.timeline.latest):[]}render(){return(0,f.qy)`
      <canvas
        role="slider"
        tabindex="0"
        aria-label="Timeline of ${M[this.kind]}s"
        aria-description="Arrow keys move the selection. Plus and minus zoom, and 0 shows the whole run."
        aria-valuemin="0"
        aria-valuemax=${this.total-1}
        aria-valuenow=${this.selected??0}
        aria-busy=${!this.timeline.current}
        @pointerdown=${this.onPointerDown}
        @pointermove=${this.onPointerMove}
        @pointerup=${this.onPointerUp}
        @pointercancel=${()=>this.drag=void 0}
        @pointerleave=${()=>this.hoverX=void 0}
        @wheel=${this.onWheel}
        @keydown=${this.onKeyDown}
      ></canvas>
      ${this.renderTooltip()}
    `}renderTooltip(){let e=this.hoverX,t=e===void 0?void 0:this.bucketUnder(e);if(e===void 0||!t)return f.s6;let{begin:n,end:i,alerts:r}=t,s=i-n>1?[`#${j(n)}–${j(i-1)}`,A(r,`alert`)]:[`#${j(n)}`,this.names().get(n),r?`holds NaN or Inf`:void 0],o=e<this.size.width/2?`left: ${e+14}px`:`right: ${this.size.width-e+10}px`;return(0,f.qy)`<div class="tooltip" style=${o}>${s.filter(Boolean).join(` · `)}</div>`}updated(){let e=this.canvas.getContext(`2d`);if(!e||!this.size.width||!this.total)return;this.canvas.width=Math.round(this.size.width*devicePixelRatio),this.canvas.height=Math.round(78*devicePixelRatio),e.scale(devicePixelRatio,devicePixelRatio);let t=getComputedStyle(this);!function(e,t){let n=new rt(e,t);e.font=`11px ${t.theme(`sans`)}`,e.textBaseline=`middle`,n.paintLaneLabels(),n.paintAxis(),e.beginPath(),e.rect(tt-4,0,it(t.width)+8,et),e.clip(),n.paintEvents(),n.paintAlerts(),n.paintSelection()}(e,{width:this.size.width,view:this.view,buckets:this.buckets,lanes:function(e){return e.every(e=>e===`NO_TENSOR`||e===`SHAPE`)?[]:e.includes(`CURT_HEALTH`)?[`bad`]:[`nan`,`neg_inf`,`pos_inf`]}(this.store.run?.modes??[]),names:this.names(),selected:this.selected,theme:e=>t.getPropertyValue(`--${e}`)})}names(){let e=this.namedEvents.latest;return new Map(e?.rows.map((t,n)=>[e.begin+n,C(t)]))}positionAt(e){return this.view.begin+(e-52)/this.eventPx}bucketUnder(e){return e<47?void 0:function(e,t,n){let i=({begin:e,end:n})=>Math.max(0,e-t,t-n),r=e.find(({begin:e,end:n})=>e<=t&&t<n);return r&&(r.alerts||Ze(r)>2*n)?r:e.filter(e=>e.alerts&&i(e)<=n).sort((e,t)=>i(e)-i(t))[0]??r}(this.buckets,this.positionAt(e),5/this.eventPx)}onPointerDown(e){if(e.button!==0)return;this.canvas.setPointerCapture(e.pointerId),this.drag={startX:e.offsetX,startView:this.view,moved:!1}}onPointerMove({offsetX:e}){let{drag:t}=this;this.hoverX=t?void 0:e;if(!t)return;t.moved||=Math.abs(e-t.startX)>4;if(t.moved)this.show(Qe(t.startView,(t.startX-e)/this.eventPx,this.total))}onPointerUp({offsetX:e}){let t=this.drag?.moved===!1?this.bucketUnder(e):void 0;this.drag=void 0;if(t)this.store.selectAt(this.kind,t.firstAlert??Math.floor(this.positionAt(e)))}onWheel(e){e.preventDefault();let t=e.deltaMode===WheelEvent.DOM_DELTA_PIXEL?1:16;if(Math.abs(e.deltaX)>Math.abs(e.deltaY)){this.show(Qe(this.view,e.deltaX*t/this.eventPx,this.total));return}let n=U((e.offsetX-52)/it(this.size.width),0,1);this.show(Je(this.view,2**(-e.deltaY*t/200),n,this.total))}onKeyDown(e){let t=e=>()=>this.store.selectAt(this.kind,U((this.selected??-1)+e,0,this.total-1)),n=Math.ceil(Ze(this.view)/10),i={ArrowLeft:t(-1),ArrowRight:t(1),PageUp:t(-n),PageDown:t(n),Home:t(-1/0),End:t(1/0),"+":()=>this.zoomBy(2),"=":()=>this.zoomBy(2),"-":()=>this.zoomBy(.5),0:()=>this.showWholeRun()}[e.key];if(!i||e.ctrlKey||e.metaKey||e.altKey)return;e.preventDefault(),i()}static{this.styles=[$,f.AH`
      :host {
        display: block;
        position: relative;
      }
      canvas {
        display: block;
        width: 100%;
        height: ${78}px;
        cursor: pointer;
        touch-action: pan-y;
      }
      .tooltip {
        position: absolute;
        top: 30px;
        padding: 2px 8px;
        border-radius: 4px;
        background: var(--text);
        color: var(--surface);
        font-size: 12px;
        white-space: nowrap;
        pointer-events: none;
      }
    `]}};st([(0,p.MZ)()],ot.prototype,`kind`,void 0),st([(0,p.wk)()],ot.prototype,`zoomedView`,void 0),st([(0,p.wk)()],ot.prototype,`hoverX`,void 0),st([(0,p.P)(`canvas`)],ot.prototype,`canvas`,void 0),ot=st([p.EM(`tfdbg-timeline-canvas`)],ot);var at=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let lt=[`execution`,`trace`],dt=class extends x{render(){let{run:e}=this.store,t=lt.filter(t=>e&&L(e,t)),n=this.chosenKind??t[0];return n?(0,f.qy)`
      <header>
        <h2>Timeline</h2>
        ${t.map(e=>(0,f.qy)`<button class="kind" aria-pressed=${e===n} @click=${()=>this.chosenKind=e}>${z[e]}</button>`)}
        <span class="hint muted clip">Click to select, scroll to zoom, drag to pan</span>
        ${q(v.XzY,`Zoom out`,()=>this.canvas.zoomBy(.5))}
        ${q(v.biz,`Zoom in`,()=>this.canvas.zoomBy(2))}
        ${q(v.M1z,`Show the whole run`,()=>this.canvas.showWholeRun())}
      </header>
      ${(0,y.D)(n,(0,f.qy)`<tfdbg-timeline-canvas .kind=${n}></tfdbg-timeline-canvas>`)}
    `:f.s6}static{this.styles=[$,_,f.AH`
      header {
        gap: 2px;
        height: 32px;
        padding-right: 6px;
        border: 0;
      }
      h2 {
        margin-right: 10px;
      }
      .kind {
        padding: 2px 10px;
        border-radius: 11px;
        color: var(--muted);
        font-size: 12px;
      }
      .kind:hover,
      .kind[aria-pressed='true'] {
        color: var(--text);
      }
      .kind[aria-pressed='true'] {
        background: var(--hover);
        font-weight: 500;
      }
      .hint {
        flex: 1;
        margin-right: 8px;
        font-size: 12px;
        text-align: right;
      }
    `]}};at([(0,p.wk)()],dt.prototype,`chosenKind`,void 0),at([(0,p.P)(`tfdbg-timeline-canvas`)],dt.prototype,`canvas`,void 0),dt=at([p.EM(`tfdbg-timeline-pane`)],dt);var ct=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let ht={input:`input data`,forward:`forward pass`,backward:`backward pass`,update:`weight update`},ut=class extends x{render(){let e=this.store.diagnosedRun??this.store.run;if(!e)return f.s6;let{status:t,headline:n,body:i,aside:r}=this.content(e),{path:s,color:o}=Ee[t];return(0,f.qy)`
      <section aria-label="Verdict" style="--status: ${o}">
        ${R(s)}
        <div class="story">
          <h1 aria-live="polite">${n}</h1>
          ${i} ${e.state===`reading`?this.renderProgress(t):f.s6}
        </div>
        ${r}
      </section>
    `}renderProgress(e){let{run:t}=this.store;return t?(0,f.qy)`<p class="progress muted">
      <progress aria-label="Reading the run" .value=${t.progress}></progress>
      ${function(e){return`${Math.min(99,Math.floor(e.progress*100))}%`}(t)} read.
      ${e===`reading`?`The verdict follows when all of it has been checked.`:`The rest of the run may change this verdict.`}
    </p>`:f.s6}content(e){let{diagnosis:t,diagnosisError:n,finding:i}=this.store;return i?this.findingContent(i):t&&e.state===`ready`?this.verdictContent(t,e):n?{status:`failed`,headline:`The diagnosis could not be loaded.`,body:(0,f.qy)`<p>${n.message} Look for errors in TensorBoard’s terminal.</p>`}:{status:`reading`,headline:e.state===`reading`?`Reading the run…`:`Loading the verdict…`,body:f.s6}}findingContent(e){let{harmful:t,certain:n,step:i,explanation:r,consequence:s,suggestion:o,doubt:a}=e,l=D(e),d=i===null?``:`Step ${j(i)}: `;return{status:t?`harmful`:`harmless`,headline:[t?d:`Harmless: `,fe(r)],body:(0,f.qy)`
        <p>${fe(s)}</p>
        <p class="where muted">
          ${l?(0,f.qy)`<button
                  class="location mono"
                  title=${e.file??``}
                  @click=${()=>this.store.selectFinding(e)}
                >
                  ${l}
                </button>`:f.s6}
          <strong>${I(e)}</strong>
          ${F(e)?ue(F(e)):f.s6}
          <span class="tag">${ht[e.phase]}</span>
        </p>
        ${n?f.s6:(0,f.qy)`<p class="doubt">
                ${R(v.ORM)}<span><strong>Not certain.</strong> ${fe(a??``)}</span>
              </p>`}
      `,aside:o?(0,f.qy)`<div class="fix">
            <h2 class="label">What to change</h2>
            <p>${fe(o)}</p>
          </div>`:void 0}}verdictContent({verdict:e,findings:t,notes:n},i){let r=i.growing?` so far`:``;if(e===`clean`){let t=(0,f.qy)`<p>Every value that this run recorded is finite.</p>`;return{status:e,headline:`No NaN or Inf${r}.`,body:t}}if(e===`harmless`){let n=(0,f.qy)`<p>
        ${A(i.alerts,`alert`)} from ${A(t.length,`origin`)}, and none of those values reached a
        result, an applied gradient or a variable.
      </p>`;return{status:e,headline:`NaN or Inf appeared, but did no harm${r}.`,body:n}}return{status:e,headline:`This recording cannot tell whether ${i.alerts?`its NaN or Inf did harm`:`the run went NaN`}.`,body:n.map(e=>(0,f.qy)`<p class="note">${fe(e)}</p>`)}}static{this.styles=[$,f.AH`
      section {
        display: flex;
        align-items: flex-start;
        gap: 12px;
        padding: 12px 12px 12px 16px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        font-size: 14px;
        overflow-wrap: anywhere;
      }
      section > .icon {
        width: 24px;
        height: 24px;
        color: var(--status);
      }
      .story {
        display: grid;
        flex: 7;
        grid-template-columns: minmax(0, 1fr);
        gap: 4px;
        min-width: 0;
      }
      .story > * {
        max-width: 1100px;
      }
      h1 {
        font-size: 17px;
        font-weight: 500;
        line-height: 24px;
      }
      .where {
        display: flex;
        align-items: center;
        gap: 8px;
        margin-top: 2px;
        font-size: 13px;
        white-space: nowrap;
      }
      .where strong {
        color: var(--text);
      }
      .location {
        padding: 1px 8px;
        border-radius: 4px;
        background: var(--selected);
        color: var(--accent-text);
        font-weight: 700;
      }
      .location:hover {
        text-decoration: underline;
      }
      .doubt {
        display: flex;
        gap: 6px;
        margin-top: 2px;
        font-size: 13px;
      }
      .doubt .icon {
        margin-top: 1px;
      }
      .doubt :is(.icon, strong) {
        color: var(--caution);
      }
      .fix {
        display: grid;
        flex: 4;
        align-content: start;
        gap: 3px;
        max-width: 760px;
        margin-left: 12px;

        align-self: stretch;
        padding: 8px 14px 10px;
        border-radius: 6px;
        background: var(--inset);
      }
      .note {
        font-size: 14px;
        line-height: 22px;
      }
      .progress {
        display: flex;
        align-items: center;
        gap: 10px;
        font-size: 13px;
      }
      progress {
        width: 160px;
        accent-color: var(--muted);
      }
      @media (width < 1280px) {
        section {
          font-size: 13px;
        }
        h1 {
          font-size: 15px;
          line-height: 22px;
        }
      }
    `]}};ut=ct([p.EM(`tfdbg-verdict-banner`)],ut);var ft=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let pt=class extends x{render(){let{run:e}=this.store;return e?(0,f.qy)`
      <main>
        ${this.renderNotice()}
        <tfdbg-run-toolbar></tfdbg-run-toolbar>
        ${e.state===`failed`?(0,f.qy)`<tfdbg-page-message></tfdbg-page-message>`:(0,y.D)(e.name,this.renderRun(e))}
      </main>
    `:(0,f.qy)`<main>${this.renderNotice()}<tfdbg-page-message></tfdbg-page-message></main>`}renderNotice(){let{overview:e,run:t,serverError:n,missingRun:i}=this.store;return n&&e?(0,f.qy)`<p class="notice" role="alert">
        ${R(v.u4V)}
        <span
          ><strong>${n.message}</strong> What you see may be out of date. Check that it is still running; this
          page reconnects by itself.</span
        >
      </p>`:t&&i!==void 0?(0,f.qy)`<p class="notice" role="status">
        ${R(v.nO4)}
        <span>This logdir has no run named “${i}”. Showing “${t.name}” instead.</span>
      </p>`:f.s6}renderRun(e){let t=!!(this.store.diagnosedRun??this.store.diagnosisError)&&e.executions+e.traces>0;return(0,f.qy)`
      <tfdbg-verdict-banner></tfdbg-verdict-banner>
      <div class="workspace">
        ${function(e){return Boolean(e.diagnosis?.findings.length)||Re(e).length>0}(this.store)?(0,f.qy)`<tfdbg-findings-list></tfdbg-findings-list>`:f.s6}
        ${t?(0,f.qy)`<div class="panes">
                <tfdbg-timeline-pane></tfdbg-timeline-pane>
                <tfdbg-event-tabs></tfdbg-event-tabs>
                <tfdbg-op-detail></tfdbg-op-detail>
                <tfdbg-source-pane></tfdbg-source-pane>
                <tfdbg-stack-pane></tfdbg-stack-pane>
              </div>`:f.s6}
      </div>
    `}static{this.styles=[$,f.AH`
      main {
        display: flex;
        flex-direction: column;
        gap: 8px;
        min-width: 720px;
        min-height: 100vh;
        padding: 8px 12px 12px;
      }
      .notice {
        display: flex;
        align-items: center;
        gap: 8px;
        padding: 6px 12px;
        border: 1px solid var(--caution);
        border-radius: 8px;
        background: color-mix(in srgb, var(--caution) 10%, var(--surface));
        overflow-wrap: anywhere;
      }
      /* Size containment makes the panes share the window's height, however long their content is. */
      .workspace {
        display: flex;
        flex: 1 0 420px;
        gap: 8px;
        contain: size;
      }
      tfdbg-findings-list {
        flex: 0 0 clamp(190px, 16vw, 340px);
      }
      .panes {
        display: grid;
        flex: 1;
        gap: 8px;
        min-width: 0;
        grid-template:
          'timeline timeline' auto
          'events source' minmax(0, 3fr)
          'detail stack' minmax(0, 2fr)
          / minmax(0, 1fr) minmax(0, 1fr);
      }
      tfdbg-timeline-pane {
        grid-area: timeline;
      }
      tfdbg-event-tabs {
        grid-area: events;
      }
      tfdbg-op-detail {
        grid-area: detail;
      }
      tfdbg-source-pane {
        grid-area: source;
      }
      tfdbg-stack-pane {
        grid-area: stack;
      }
    `]}};pt=ft([p.EM(`tfdbg-page-layout`)],pt);var gt=function(e,t,n,i){var r=arguments.length,s=r<3?t:i===null?i=Object.getOwnPropertyDescriptor(t,n):i,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,i);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(r<3?o(s):r>3?o(t,n,s):o(t,n))||s;return r>3&&s&&Object.defineProperty(t,n,s),s};let mt=class extends f.WF{render(){return(0,f.qy)`<tfdbg-page-layout></tfdbg-page-layout>`}static{this.styles=f.AH`
    :host {
      display: block;
      height: 100vh;
    }
  `}};gt([(0,u.G)({context:w})],mt.prototype,`store`,void 0),mt=gt([p.EM(`tfdbg-debugger-page`)],mt);let bt=300,wt=1e3,xt=2e3,vt=5e3;class yt{constructor(e,t){this.store=e,this.isVisible=t}pollNow({refresh:e=!1}={}){clearTimeout(this.timer),this.running?.abort();if(this.isVisible())this.poll(e)}async poll(e){let{signal:t}=this.running=new AbortController,[n]=await Promise.allSettled([Z.overview(e?{refresh:1}:{},t)]);if(t.aborted)return;let i=n.status===`fulfilled`?n.value:void 0;this.timer=setTimeout(()=>this.pollNow(),e?bt:function(e){return!e?xt:e.searching||e.runs.some(e=>e.state===`reading`)?bt:e.runs.some(e=>e.growing)?wt:e.runs.length?vt:xt}(i)),n.status===`fulfilled`?this.store.receiveOverview(n.value):this.store.loseServer(Y(n.reason))}}async function $t({run,kind:e,index:t},n){return e===`alert`?(await Z.alert({run,position:t},n)).ref:(await Z.events({run,kind:e,begin:t,end:t+1},n)).rows[0]?.ref}function _t(e){return`${e.cause}.${e.ref}`}class kt{constructor(e,t){this.chosen=e,this.savePlace=t,this.listeners=new Set,this.onAnswer=()=>this.update(),this.diagnosisReply=new Q(Z.diagnosis,this.onAnswer),this.firstRef=new Q($t,this.onAnswer),this.soughtRef=new Q($t,this.onAnswer),this.detailReply=new Q(Z.event,this.onAnswer),this.contacts=0,this.reconnections=0}subscribe(e){this.listeners.add(e);return()=>this.listeners.delete(e)}get run(){let e=e=>this.overview?.runs.find(t=>t.name===e);return e(this.chosen.run)??e(this.overview?.default_run)??this.overview?.runs[0]}get missingRun(){return this.overview?.searching||this.chosen.run===this.run?.name?void 0:this.chosen.run}get freshness(){return{revision:[this.reconnections,this.run?.start_time,this.run?.state,this.run?.revision].join(),contact:this.contacts}}get diagnosis(){return this.diagnosisReply.current?.diagnosis??void 0}get diagnosedRun(){return this.diagnosisReply.current?.run}get diagnosisError(){return this.diagnosisReply.error}get finding(){let e=this.diagnosis?.findings??[];return e.find(e=>_t(e)===this.place.finding)??e.find(e=>e.harmful)}get selectedRef(){return this.place.ref??this.finding?.ref??this.firstRef.current}get detail(){return this.detailError&&!this.detailReply.current?void 0:this.detailReply.latest}get detailError(){return this.detailReply.error}get framePosition(){let{chosenFrame:e,detail:t}=this;return e&&e.ref===t?.event.ref?e.position:t?.stack.length?t.focus_frame??0:void 0}get frame(){return this.framePosition===void 0?void 0:this.detail?.stack[this.framePosition]}get view(){let{finding:e,place:t}=this,n=this.detail?.event;return t.view&&(t.view!==`path`||e)?t.view:e&&(!n||n.ref===e.ref||e.path.some(({ref:e})=>e===n.ref))?`path`:n?.kind===`execution`||!this.run?.traces?`execution`:`trace`}selectedIndex(e){if(this.sought?.kind===e)return this.sought.index;let t=this.detailReply.current;return(e===`trace`?t?.trace_index:t?.execution_index)??void 0}selectRun(e){this.move({run:e})}selectFinding(e){this.chosenFrame=void 0,this.choose({finding:_t(e),ref:void 0,view:`path`})}select(e,t=this.place.view){this.choose({ref:e,view:t})}reveal(e){this.choose({ref:e,view:this.place.view===`path`?void 0:this.place.view})}selectAt(e,t){if(!this.run)return;this.sought={run:this.run.name,kind:e,index:t},this.update()}selectFrame(e){if(!this.detail)return;this.chosenFrame={ref:this.detail.event.ref,position:e},this.choose({})}showView(e){this.choose({view:e})}goTo(e){if(function(e,t){return r.every(n=>e[n]===t[n])}(e,this.chosen))return;this.chosen=e,this.sought=void 0,this.update()}receiveOverview(e){if(this.serverError)this.reconnections++;this.contacts++,this.serverError=void 0,this.overview=e,this.update()}loseServer(e){this.serverError=e,this.redraw()}redraw(){for(let e of this.listeners)e()}get place(){return this.chosen.run===this.run?.name?this.chosen:{}}choose(e){this.move({...this.place,run:this.run?.name,...e})}move(e){this.chosen=e,this.sought=void 0,this.savePlace(e),this.update()}firstPosition(e){if(!this.diagnosis||this.finding)return;return e.alerts?{run:e.name,kind:`alert`,index:0}:e.traces?{run:e.name,kind:`trace`,index:0}:e.executions?{run:e.name,kind:`execution`,index:0}:void 0}update(){let{freshness:e}=this,t=this.run?.state===`failed`?void 0:this.run;this.diagnosisReply.want(t&&{run:t.name},e),this.firstRef.want(t&&this.firstPosition(t),e),this.soughtRef.want(this.sought,e);if(this.sought&&this.soughtRef.current){this.select(this.soughtRef.current,this.sought.kind);return}let n=this.selectedRef;this.detailReply.want(t&&n!==void 0?{run:t.name,ref:n}:void 0,e);this.detailReply.isRefused&&t?.state===`ready`&&this.place.ref!==void 0?this.choose({ref:void 0}):this.redraw()}}let Rt=f.AH`
  :root {
    color-scheme: light;
    --page: #f3f4f6;
    --surface: #ffffff;
    --inset: #f5f6f8;
    --hover: #eff1f4;
    --border: #dcdfe4;
    --text: #1f2328;
    --muted: #5c6470;
    --accent: #f57c00;
    --accent-text: #a84f00;
    --selected: #fff1df;
    --nan: #c81e45;
    --neg_inf: #1a5fd0;
    --pos_inf: #8435c9;
    --bad: var(--nan);
    --negative: #6b7480;
    --zero: #d5d9df;
    --positive: #a3abb6;
    --finite: #b4bbc5;
    --good: #27713f;
    --caution: #805b00;
    --syntax-keyword: #6c4a94;
    --syntax-string: #3a6e48;
    --syntax-number: #1f6685;
    --syntax-definition: #2c5291;
    --shadow: 0 6px 24px rgb(0 0 0 / 16%);
    --sans: Roboto, -apple-system, 'Segoe UI', Arial, sans-serif;
    --mono: 'Roboto Mono', ui-monospace, Menlo, Consolas, monospace;
  }

  :root.dark {
    color-scheme: dark;
    --page: #212224;
    --surface: #2c2d30;
    --inset: #242528;
    --hover: #37393d;
    --border: #43464b;
    --text: #e9ebee;
    --muted: #aab0b9;
    --accent: #ff9830;
    --accent-text: #ffb466;
    --selected: #473523;
    --nan: #ff8fa3;
    --neg_inf: #84b6ff;
    --pos_inf: #d0a2ff;
    --negative: #b4bbc5;
    --zero: #50555d;
    --positive: #808893;
    --finite: #6f7680;
    --good: #80cf9a;
    --caution: #e6c36a;
    --syntax-keyword: #c5aee3;
    --syntax-string: #a3cba9;
    --syntax-number: #8fc8de;
    --syntax-definition: #a5c0ee;
    --shadow: 0 6px 24px rgb(0 0 0 / 50%);
  }

  body {
    margin: 0;
    background: var(--page);
    color: var(--text);
    font: 13px / 1.45 var(--sans);
  }
`;function qt(){let e=new kt(l(),d),t=new yt(e,h);{let e=new URL("../../../",document.baseURI).href,t=new CSSStyleSheet;for(let{sheet:n}of parent.document.querySelectorAll(`style`))for(let{cssText:i}of n?.cssRules??[])if(i.startsWith(`@font-face`))t.insertRule(i.replaceAll(`url("/`,`url("${e}`));document.adoptedStyleSheets.push(t)}!function(e){let t=parent.document.body,n=()=>e(t.classList.contains(`dark-mode`));new MutationObserver(n).observe(t,{attributeFilter:[`class`]}),n()}(t=>{!function(e){let t=Rt.styleSheet;if(t&&!document.adoptedStyleSheets.includes(t))document.adoptedStyleSheets.push(t);document.documentElement.classList.toggle(`dark`,e)}(t),e.redraw()}),function(e){parent.addEventListener(`hashchange`,()=>{if(a===void 0)e(l())})}(t=>e.goTo(t)),function(e){let{port1:t,port2:n}=new MessageChannel;t.onmessage=({data:n})=>{let{type:i,id,isReply:r}=JSON.parse(n);if(!r){t.postMessage(JSON.stringify({type:i,id,payload:null,error:null,isReply:!0}));if(i===`experimental.DataReloaded`)e()}},parent.postMessage(`experimental.bootstrap`,location.origin,[n])}(()=>t.pollNow({refresh:!0})),function(e){document.addEventListener(`visibilitychange`,e);if(c)new MutationObserver(e).observe(c,{attributeFilter:[`style`]})}(()=>t.pollNow()),document.documentElement.lang=`en`,document.title=`NaN Debugger`;let n=new mt;n.store=e,document.body.append(n),t.pollNow()}}},t={};function n(i){var r=t[i];if(r!==void 0)return r.exports;var s=t[i]={exports:{}};return e[i](s,s.exports,n),s.exports}n.m=e;var o=[];n.O=(e,t,i)=>{if(t){o.push([t,i]);return}for(var r=0;r<o.length;r++){let[t,i]=o[r];var s=!0;for(var a=0;a<t.length;a++)n.O.j(t[a])?t.splice(a--,1):s=!1;if(s){o.splice(r--,1);var l=i();if(l!==void 0)e=l}}return e},n.d=(e,t)=>{if(Array.isArray(t)){var i=0;while(i<t.length){var r=t[i++],s=t[i++],o={enumerable:!0,[s?`get`:`value`]:s||t[i++]};if(!n.o(e,r))Object.defineProperty(e,r,o)}}else for(var r in t)if(n.o(t,r)&&!n.o(e,r))Object.defineProperty(e,r,{enumerable:!0,get:t[r]})},n.f={},n.e=e=>{var t=[];return n.f.j(e,t),Promise.all(t)},n.o=(e,t)=>Object.hasOwn(e,t),n.r=e=>Object.defineProperties(e,{[Symbol.toStringTag]:{value:`Module`},__esModule:{value:!0}});export{n as __webpack_require__,s as render};var a={codemirror:()=>import("./codemirror.js"),"source-editor":()=>import("./source-editor.js")},l={index:0},d=e=>{let{__webpack_esm_ids__:t,__webpack_esm_modules__:i,__webpack_esm_runtime__:r}=e;var s,o=0;Object.assign(n.m,i);if(r)r(n);for(;o<t.length;o++){s=t[o];if(n.o(l,s)&&l[s])l[s][0]();l[s]=0}n.O()};n.f.j=(e,t)=>{var i=n.o(l,e)?l[e]:void 0;if(i!==0)if(i)t.push(i[1]);else{var r=Promise.race([a[e]().then(d,t=>{if(l[e]!==0)l[e]=void 0;throw t}),new Promise(t=>i=l[e]=[t])]);t.push(i[1]=r)}},n.C=d,n.O.j=e=>l[e]===0;import*as i from"./libraries.js";n.C(i);let r=n.O(void 0,[`libraries`],()=>n(352)),s=n.O(r).X;